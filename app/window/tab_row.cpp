#include "window/tab_row.h"

#include "diagnosis/summary_wording.h"
#include "widgets/labels.h"
#include "widgets/qt_text.h"

#include <QBoxLayout>
#include <QTabBar>

namespace opscope {

TabRow::TabRow(Workspace& workspace, QWidget* parent)
    : QWidget(parent), m_workspace(workspace), m_tabs(new QTabBar), m_description(new ElidedLabel),
      m_notes(new LinkButton), m_stopComparing(new LinkButton(tr("Stop comparing")))
{
    m_tabs->setObjectName("tabs");
    m_tabs->setAccessibleName(tr("Views"));
    m_tabs->setDrawBase(false);
    m_tabs->setExpanding(false);
    for (const Tab tab : allTabs())
        m_tabs->addTab(titleOfTab(tab));
    m_description->setObjectName("recording");
    m_description->setForegroundRole(QPalette::PlaceholderText);
    m_description->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_description->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_notes->setObjectName("showNotes");
    m_stopComparing->setObjectName("stopComparing");

    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(kSnugPx, 0, kLoosePx, 0);
    row->setSpacing(kLoosePx);
    row->addWidget(m_tabs);
    row->addWidget(m_description, 1);
    row->addWidget(m_stopComparing);
    row->addWidget(m_notes);

    connect(m_notes, &LinkButton::clicked, this, &TabRow::notesRequested);
    connect(m_stopComparing, &LinkButton::clicked, this, [this] { m_workspace.setBaseline(nullptr); });
    connect(m_tabs, &QTabBar::currentChanged, this,
            [this](int index) { m_workspace.setTab(allTabs()[static_cast<std::size_t>(index)]); });
    for (const auto signal : {&Workspace::opened, &Workspace::tabChanged})
        connect(&workspace, signal, this, &TabRow::showTabs);
}

void TabRow::describe(const QString& title, int noteCount)
{
    QStringList parts{title, shown(describeRecording(m_workspace.profile()))};
    parts.removeAll(QString());
    m_description->setText(parts.join(" · "));
    m_notes->setPlainText(countedText(noteCount, "note"));
    m_notes->setVisible(noteCount > 0);
    m_stopComparing->setVisible(m_workspace.compares());
}

/// Hides the tabs that the recording cannot fill. Such a tab shows only while it is chosen from the menu, and then says
/// what it lacks.
void TabRow::showTabs()
{
    const QSignalBlocker blocker(m_tabs);
    const int current = positionOf(m_workspace.tab());
    m_tabs->setTabVisible(current, true);
    m_tabs->setCurrentIndex(current);
    for (const Tab tab : m_workspace.index() ? allTabs() : std::vector<Tab>())
        m_tabs->setTabVisible(positionOf(tab), tab == m_workspace.tab() || canFillTab(m_workspace.profile(), tab));
    m_tabs->setCurrentIndex(current);
    m_tabs->updateGeometry();
}

} // namespace opscope
