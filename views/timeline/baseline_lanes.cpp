#include "views/timeline/baseline_lanes.h"

#include "views/timeline/timeline_view.h"
#include "widgets/labels.h"
#include "widgets/layouts.h"
#include "widgets/qt_text.h"

#include <QCoreApplication>
#include <QToolTip>
#include <QWheelEvent>

namespace opscope {

BaselineLanes::BaselineLanes(Workspace& workspace, TimelineView& recording, QWidget* parent)
    : QWidget(parent), m_recording(recording), m_view(new TimelineView), m_caption(new ElidedLabel)
{
    setObjectName("baselineLanes");
    m_caption->setFont(fontOf(TextStyle::Small));
    m_caption->setContentsMargins(kSnugPx, 0, kSnugPx, 2);
    m_view->setAccessibleName(tr("Timeline of the baseline"));
    m_view->setMinimumHeight(kMarginOfPagePx);
    m_view->setArrowMode(ArrowMode::Off);
    m_view->viewport()->installEventFilter(this);
    stackTightly(this, {m_caption, m_view});
    hide();

    connect(&recording, &TimelineView::axisChanged, this, &BaselineLanes::followRecording);
    // Lanes are arranged by their names, so one arrangement serves both sides.
    connect(&workspace, &Workspace::lanesChanged, this,
            [this, &workspace] { m_view->setArrangement(workspace.state().lanes); });
    connect(m_view, &TimelineView::rearranged, &workspace, &Workspace::setLanes);
}

std::shared_ptr<const void> BaselineLanes::setBaseline(std::shared_ptr<const AlignedBaseline> baseline)
{
    auto previous = std::exchange(m_baseline, std::move(baseline));
    m_view->setTimeline(m_baseline ? std::shared_ptr<const Timeline>(m_baseline, &m_baseline->timeline) : nullptr);
    m_caption->setText(m_baseline ? toQt(m_baseline->caption) : QString());
    setVisible(m_baseline != nullptr);
    followRecording();
    return previous;
}

void BaselineLanes::followRecording()
{
    if (m_baseline && m_recording.timeline() != nullptr)
        m_view->followScale(m_baseline->scaleBeside(m_recording.canvas().scale));
}

bool BaselineLanes::eventFilter(QObject* /*watched*/, QEvent* event)
{
    if (!m_baseline)
        return false;
    if (event->type() == QEvent::Wheel) {
        // Over the labels and with Shift, the wheel scrolls these lanes. Otherwise it moves the shared axis.
        const auto* wheel = static_cast<QWheelEvent*>(event);
        if (wheel->modifiers().testFlag(Qt::ShiftModifier) || wheel->position().x() < m_view->canvas().gutterPx)
            return false;
        QCoreApplication::sendEvent(m_recording.viewport(), event);
        return true;
    }
    if (event->type() == QEvent::ToolTip) {
        const auto* request = static_cast<QHelpEvent*>(event);
        QToolTip::showText(request->globalPos(), m_view->describeEventAt(request->pos()), m_view);
        return true;
    }
    if (event->type() == QEvent::MouseButtonRelease && static_cast<QMouseEvent*>(event)->button() == Qt::LeftButton)
        return m_view->toggleHeadingAt(static_cast<QMouseEvent*>(event)->pos());
    return false;
}

} // namespace opscope
