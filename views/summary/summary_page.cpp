#include "views/summary/summary_page.h"

#include "views/summary/summary_sheet.h"
#include "widgets/labels.h"
#include "widgets/layouts.h"
#include "widgets/qt_text.h"
#include "writers/writers.h"

#include <QEvent>
#include <QScrollArea>
#include <QScrollBar>

namespace opscope {

SummaryPage::SummaryPage(Workspace& workspace, QWidget* parent)
    : Page(workspace, kSummaryTab, parent), m_scroll(new QScrollArea)
{
    setObjectName("summary");
    m_mainWidget = m_scroll;
    m_scroll->setWidgetResizable(true);
    m_scroll->setFrameShape(QFrame::NoFrame);
    m_scroll->setBackgroundRole(QPalette::Base);
    m_scroll->setAccessibleName(tr("Summary"));
    m_scroll->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    stackTightly(this, {m_scroll});
}

QWidget* SummaryPage::picture()
{
    return m_scroll->widget() != nullptr ? m_scroll->widget() : this;
}

QString SummaryPage::textToCopy() const
{
    return m_summary ? toQt(writeToString([&](Sink& sink) { writeSummaryText(*m_summary, sink); })) : QString();
}

void SummaryPage::refresh()
{
    if (m_workspace.options().step.kind == StepChoice::Kind::Stepless) {
        m_task->cancel();
        clear();
        return explainFailure(
            tr("It is about steps, and what lies outside all of them is chosen. Choose other steps."));
    }
    m_task->start([question = withoutWhatIfs(m_workspace.questionOfSummary())](
                      Progress& progress) { return std::make_shared<const Summary>(summarize(question, progress)); },
                  [this](std::shared_ptr<const Summary> summary) {
                      const auto previous = std::exchange(m_summary, std::move(summary));
                      rebuild();
                      m_task->discard(previous);
                      setStatus(tr("Figures: %1").arg(toQt(m_summary->period)));
                  });
}

void SummaryPage::rebuild()
{
    const int position = m_scroll->verticalScrollBar()->value();
    m_scroll->setWidget(newSummarySheet(m_workspace, *m_summary));
    m_scroll->verticalScrollBar()->setValue(position);
}

void SummaryPage::clear()
{
    delete m_scroll->takeWidget();
    m_task->discard(std::move(m_summary));
}

void SummaryPage::explainFailure(const QString& message)
{
    auto* explanation = new EmptyMessage;
    explanation->explain(tr("The summary cannot be shown"), message);
    m_scroll->setWidget(explanation);
}

void SummaryPage::changeEvent(QEvent* event)
{
    if (event->type() == QEvent::PaletteChange && m_summary)
        QMetaObject::invokeMethod(this, &SummaryPage::markStale, Qt::QueuedConnection);
}

} // namespace opscope
