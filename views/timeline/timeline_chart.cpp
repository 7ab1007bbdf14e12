#include "views/timeline/timeline_chart.h"

#include "base/units.h"
#include "views/timeline/area_panel.h"
#include "views/timeline/baseline_lanes.h"
#include "views/timeline/timeline_input.h"
#include "views/timeline/timeline_view.h"
#include "widgets/layouts.h"
#include "widgets/mark_strip.h"
#include "widgets/metrics.h"
#include "widgets/overview_strip.h"
#include "widgets/time_ruler.h"

#include <QScrollBar>

#include <QSplitter>
#include <algorithm>

namespace opscope {
namespace {

/// The scroll bar counts in fractions of the whole, since ticks would not fit it.
constexpr int kScrollSteps = 1'000'000;

} // namespace

TimelineChart::TimelineChart(Workspace& workspace, QWidget* parent)
    : QWidget(parent), m_workspace(workspace), m_view(new TimelineView), m_input(new TimelineInput(workspace, *m_view)),
      m_ruler(new TimeRuler), m_overview(new OverviewStrip), m_scrollBar(new QScrollBar(Qt::Horizontal)),
      m_marks(new MarkStrip), m_areaPanel(new AreaPanel(workspace, *m_view, *m_input)),
      m_baselineLanes(new BaselineLanes(workspace, *m_view)), m_withArea(new QSplitter(Qt::Vertical))
{
    m_view->setMinimumHeight(kMarginOfPagePx);
    m_scrollBar->setAccessibleName(tr("Position in time"));
    auto* lanes = new QWidget;
    auto* sides = new QSplitter(Qt::Vertical);
    sides->addWidget(m_view);
    sides->addWidget(m_baselineLanes);
    sides->setChildrenCollapsible(false);
    sides->setSizes({500, 500});
    stackTightly(lanes, {m_overview, m_ruler, m_marks, sides, m_scrollBar})->setStretchFactor(sides, 1);
    m_withArea->addWidget(lanes);
    m_withArea->addWidget(m_areaPanel);
    m_withArea->setChildrenCollapsible(false);
    m_withArea->setSizes({6000, 4000});
    stackTightly(this, {m_withArea});

    connect(&workspace, &Workspace::zoomChanged, this, [this] { m_view->setZoom(m_workspace.zoom()); });
    connect(&workspace, &Workspace::lanesChanged, this, [this] { m_view->setArrangement(m_workspace.state().lanes); });
    connect(m_view, &TimelineView::rearranged, &workspace, &Workspace::setLanes);
    connect(m_view, &TimelineView::axisChanged, this, &TimelineChart::showAxis);
    connect(m_overview, &OverviewStrip::timeChosen, m_input, &TimelineInput::centreOn);
    connect(m_overview, &OverviewStrip::stepChosen, &workspace, &Workspace::chooseStep);
    connect(m_scrollBar, &QScrollBar::valueChanged, this, [this](int value) {
        const int middle = value + m_scrollBar->pageStep() / 2;
        if (const Timeline* timeline = m_view->timeline())
            m_input->centreOn(timeline->start +
                              static_cast<Ticks>(Wide{timeline->end - timeline->start} * middle / kScrollSteps));
    });
    connect(m_areaPanel, &AreaPanel::timeRangeRequested, this, &TimelineChart::countOnly);
    connectRuler();
    connectMarks();
}

void TimelineChart::setDocked(bool isDocked)
{
    m_overview->setHidden(isDocked);
    m_scrollBar->setHidden(isDocked);
    m_withArea->setOrientation(isDocked ? Qt::Horizontal : Qt::Vertical);
}

void TimelineChart::setTitle(const QString& title)
{
    m_ruler->setTitle(title);
}

void TimelineChart::connectRuler()
{
    connect(&m_workspace, &Workspace::questionChanged, this, &TimelineChart::showRange);
    connect(m_ruler, &TimeRuler::rangeDragged, this, [this](std::optional<Interval> range) {
        m_ruler->setRange(range);
        m_view->setRange(range);
    });
    connect(m_ruler, &TimeRuler::rangeChosen, this, &TimelineChart::countOnly);
}

void TimelineChart::connectMarks()
{
    connect(m_input, &TimelineInput::markRequested, m_marks, &MarkStrip::add);
    connect(m_marks, &MarkStrip::namingFinished, m_view, qOverload<>(&QWidget::setFocus));
    connect(m_marks, &MarkStrip::zoomRequested, &m_workspace, &Workspace::timeRequested);
    connect(m_marks, &MarkStrip::timeRangeRequested, this, &TimelineChart::countOnly);
    connect(m_marks, &MarkStrip::edited, &m_workspace, &Workspace::setMarks);
    connect(&m_workspace, &Workspace::marksChanged, this, [this] {
        m_marks->setMarks(m_workspace.state().marks);
        std::vector<Ticks> times;
        for (const TimeMark& mark : m_workspace.state().marks) {
            const Interval time = mark.time.inTicks(m_workspace.profile().ticksPerMicro);
            times.insert(times.end(), {time.start, time.end});
        }
        m_view->setMarkTimes(std::move(times));
    });
}

void TimelineChart::countOnly(std::optional<Interval> range)
{
    const std::int64_t perMicro = m_workspace.profile().ticksPerMicro;
    m_workspace.editOptions([&](Options& options) {
        options.timeRange =
            range && range->length() > 0 ? std::optional(TimeRange::of(*range, perMicro)) : std::nullopt;
    });
    showRange();
    m_view->setFocus();
}

std::shared_ptr<const void> TimelineChart::setTimeline(const std::shared_ptr<const Timeline>& timeline)
{
    auto previous = m_view->setTimeline(timeline);
    if (!timeline) {
        m_overview->setTimeline(nullptr);
        return previous;
    }
    m_view->setZoom(m_workspace.zoom());
    m_overview->setTimeline(timeline);
    showRange();
    return previous;
}

void TimelineChart::showAxis()
{
    const Timeline* timeline = m_view->timeline();
    if (timeline == nullptr)
        return;
    const Canvas& canvas = m_view->canvas();
    const Interval visible{std::max(canvas.scale.origin, timeline->start),
                           std::min(canvas.scale.timeAt(canvas.plotPx()), timeline->end)};
    m_ruler->setAxis(canvas.scale, timeline->profile().ticksPerMicro, canvas.gutterPx);
    m_marks->setAxis(canvas.scale, timeline->profile().ticksPerMicro, canvas.gutterPx);
    m_overview->setVisibleRange(visible);
    const auto steps = [&](Ticks ticks) {
        return static_cast<int>(Wide{ticks} * kScrollSteps / std::max<Ticks>(timeline->end - timeline->start, 1));
    };
    const QSignalBlocker blocker(m_scrollBar);
    m_scrollBar->setPageStep(std::max(1, steps(visible.length())));
    m_scrollBar->setSingleStep(std::max(1, m_scrollBar->pageStep() / 8));
    m_scrollBar->setRange(0, kScrollSteps - m_scrollBar->pageStep());
    m_scrollBar->setValue(steps(visible.start - timeline->start));
}

void TimelineChart::showRange()
{
    std::optional<Interval> range;
    if (const auto& chosen = m_workspace.options().timeRange; chosen && m_workspace.index())
        range = chosen->inTicks(m_workspace.profile().ticksPerMicro, m_workspace.profile().end);
    m_ruler->setRange(range);
    m_view->setRange(range);
}

} // namespace opscope
