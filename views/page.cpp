#include "views/page.h"

#include "widgets/layouts.h"
#include "widgets/metrics.h"
#include "widgets/qt_text.h"

#include <QFocusEvent>

namespace opscope {

Page::Page(Workspace& workspace, Tab tab, QWidget* parent)
    : QWidget(parent), m_workspace(workspace), m_task(new LatestTask(this)), m_tab(tab)
{
    putOnBackground(this);
    connect(&workspace, &Workspace::opened, this, [this] {
        m_task->cancel();
        clear();
        setStatus({});
        markStale();
    });
    connect(&workspace, &Workspace::questionChanged, this, &Page::markStale);
    connect(&workspace, &Workspace::tabChanged, this, &Page::catchUp);
    connect(m_task, &LatestTask::failed, this, [this](const QString& message) {
        clear();
        setStatus({});
        explainFailure(message);
    });
}

QHBoxLayout* Page::layOutWithToolRow(QWidget* body)
{
    auto* tools = new QWidget;
    auto* row = new QHBoxLayout(tools);
    row->setContentsMargins(kSnugPx, kTightPx, kSnugPx, 2);
    stackTightly(this, {tools, body})->setStretch(1, 1);
    return row;
}

void Page::focusInEvent(QFocusEvent* event)
{
    m_mainWidget->setFocus(event->reason());
}

QString Page::textToCopy() const
{
    return toQt(m_workspace.selection().title);
}

void Page::setStatus(const QString& status)
{
    m_status = status;
    Q_EMIT statusChanged();
}

void Page::markStale()
{
    m_stale = true;
    catchUp();
}

void Page::catchUp()
{
    if (isShown() && m_workspace.index() && std::exchange(m_stale, false))
        refresh();
}

} // namespace opscope
