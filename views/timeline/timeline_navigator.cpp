#include "views/timeline/timeline_navigator.h"

#include "base/units.h"
#include "timeline/search.h"
#include "views/timeline/timeline_chart.h"
#include "views/timeline/timeline_input.h"
#include "views/timeline/timeline_view.h"
#include "widgets/qt_text.h"

#include <algorithm>

namespace opscope {

TimelineNavigator::TimelineNavigator(Workspace& workspace, TimelineChart& chart, const LatestTask& layingOut)
    : QObject(&chart), m_workspace(workspace), m_view(chart.view()), m_input(chart.input()), m_layingOut(layingOut),
      m_highlighting(new LatestTask(this))
{
    for (const auto signal : {&Workspace::selectionChanged, &Workspace::tabChanged})
        connect(&workspace, signal, this, &TimelineNavigator::showSelection);
    connect(&m_input, &TimelineInput::zoomToSelectionRequested, this, &TimelineNavigator::zoomToSelection);
    connect(&workspace, &Workspace::timeRequested, this, &TimelineNavigator::showTime);
    connect(&workspace, &Workspace::revealRequested, this, [this] {
        if (showsTimeline(m_workspace.tab()))
            zoomToSelection();
    });
}

void TimelineNavigator::followTimeline()
{
    if (m_view.timeline() == nullptr) {
        m_pendingAction = {};
        m_litOps.reset();
        m_litSlices.reset();
    }
    showSelection();
    refreshHighlight();
}

void TimelineNavigator::setSearchText(const QString& text)
{
    m_searchText = text.toStdString();
    refreshHighlight();
}

void TimelineNavigator::setShowsCriticalPath(bool shows)
{
    m_showsCriticalPath = shows;
    refreshHighlight();
}

void TimelineNavigator::showSelection()
{
    if (m_view.timeline() == nullptr || !showsTimeline(m_workspace.tab()))
        return;
    const Selection& selection = m_workspace.selection();
    m_view.setSelection(selection);
    // Selecting ops lights their slices. Picking one of those slices leaves them lit, and picking any other puts them
    // out.
    const bool isOfLitOp = m_litOps && std::ranges::find(*m_litOps, selection.lead) != m_litOps->end();
    const bool staysLit =
        selection.slice &&
        (m_litSlices ? std::ranges::binary_search(*m_litSlices, selection.slice, std::less()) : isOfLitOp);
    const auto lit = selection.slice ? nullptr : selection.ops;
    if (!staysLit && m_litOps != lit) {
        m_litOps = lit;
        m_litSlices = selection.slices;
        refreshHighlight();
    }
    announceMatches();
}

void TimelineNavigator::refreshHighlight()
{
    const auto timeline = m_view.canvas().timeline;
    const auto land = [this](std::shared_ptr<const Highlight> highlight) {
        m_view.setHighlight(std::move(highlight));
        announceMatches();
        runPendingAction();
    };
    if (!timeline || (m_searchText.empty() && !m_litOps && !m_showsCriticalPath)) {
        m_highlighting->cancel();
        land(nullptr);
        return;
    }
    m_highlighting->start(
        [timeline, text = m_searchText, ops = m_litOps, slices = m_litSlices, showsPath = m_showsCriticalPath,
         range = m_workspace.options().timeRange](Progress& progress) {
            if (!text.empty())
                return std::make_shared<const Highlight>(highlightText(*timeline, text, range, progress));
            if (showsPath)
                return std::make_shared<const Highlight>(highlightCriticalPath(*timeline, progress));
            if (slices)
                return std::make_shared<const Highlight>(highlightSlices(*timeline, *slices, progress));
            return std::make_shared<const Highlight>(highlightOps(*timeline, *ops, progress));
        },
        land);
}

void TimelineNavigator::announceMatches()
{
    const Highlight* highlight = m_view.canvas().highlight.get();
    if (highlight == nullptr) {
        Q_EMIT matchesChanged({});
        return;
    }
    const auto place = std::ranges::find(highlight->slices, m_workspace.selection().slice);
    QString count = countedText(std::ssize(highlight->slices), "slice");
    if (!m_searchText.empty() && m_workspace.options().timeRange)
        count += tr(" in the range");
    Q_EMIT matchesChanged(place == highlight->slices.end()
                              ? count
                              : tr("%1 of %2").arg(toQt(units::grouped(place - highlight->slices.begin() + 1)), count));
}

void TimelineNavigator::whenShowing(StepId step, std::function<void()> action)
{
    const Profile& profile = m_workspace.profile();
    const StepId shown = Period(profile, asDrawn(profile, m_workspace.options()).step).step();
    if (step && shown && step != shown)
        m_workspace.chooseStep(step);
    m_pendingAction = std::move(action);
    runPendingAction();
}

void TimelineNavigator::runPendingAction()
{
    const bool isSettled = m_view.timeline() != nullptr && !m_layingOut.isBusy() && !m_highlighting->isBusy();
    if (!m_pendingAction || !isSettled)
        return;
    // The action may leave another one pending, so it is taken out before it runs.
    const auto action = std::exchange(m_pendingAction, {});
    action();
}

void TimelineNavigator::showSlice(SliceId slice)
{
    constexpr double kNarrowestPx = 8;
    whenShowing(m_workspace.profile().slices.step[slice], [this, slice] {
        const Slices& slices = m_workspace.profile().slices;
        const Ticks room = slices.duration[slice] * 2;
        if (static_cast<double>(slices.duration[slice]) / m_view.canvas().scale.ticksPerPx < kNarrowestPx)
            m_input.zoomTo(slices.start[slice] - room, slices.end(slice) + room);
        m_input.goTo(slice);
        if (!m_view.timeline()->rowOf[slice])
            Q_EMIT m_workspace.notice(tr("The filter hides this slice."));
    });
}

/// Goes to a match, and undoes whatever hides it.
void TimelineNavigator::showMatch(SliceId slice)
{
    whenShowing(m_workspace.profile().slices.step[slice], [this, slice] {
        if (!m_view.timeline()->rowOf[slice] && m_workspace.profile().slices.kind[slice] == SliceKind::PythonFrame)
            m_workspace.editLooks([](Looks& looks) { looks.slices.pythonFrames = true; });
        whenShowing({}, [this, slice] {
            if (!m_view.timeline()->rowOf[slice] && !m_searchText.empty()) {
                m_workspace.follow({&kGraphView});
                if (!m_workspace.profile().slices.step[slice] && m_view.timeline()->step)
                    m_workspace.editOptions([](Options& options) { options.step = {StepChoice::Kind::All}; });
                Q_EMIT m_workspace.notice(tr("The filter hid this match and was cleared. Go > Back restores it."));
            }
            showSlice(slice);
        });
    });
}

void TimelineNavigator::showTime(Interval time)
{
    const auto& steps = m_workspace.profile().steps;
    const auto step = std::ranges::find_if(
        steps, [&](const Step& s) { return s.extent.start <= time.start && time.end <= s.extent.end; });
    whenShowing(step == steps.end() ? StepId() : StepId(static_cast<std::size_t>(step - steps.begin())), [this, time] {
        if (time.length() == 0)
            m_input.centreOn(time.start);
        else
            m_input.zoomTo(time.start, time.end);
    });
}

void TimelineNavigator::findNext(Direction direction)
{
    whenShowing({}, [this, direction] {
        const Canvas& canvas = m_view.canvas();
        if (!canvas.highlight)
            return;
        if (const SliceId slice = nextMatch(m_workspace.profile().slices, canvas.highlight->slices,
                                            m_workspace.selection().slice, canvas.scale.origin, direction))
            showMatch(slice);
    });
}

void TimelineNavigator::zoomToSelection()
{
    whenShowing({}, [this] {
        const Selection& selection = m_workspace.selection();
        SliceId slice = selection.slice;
        if (!slice)
            slice = selection.slices ? longestOf(*m_view.timeline(), *selection.slices)
                                     : longestSliceOf(*m_view.timeline(), selection.lead);
        if (!slice) {
            Q_EMIT m_workspace.notice(tr("The selection has no slice."));
            return;
        }
        whenShowing(m_workspace.profile().slices.step[slice], [this, slice] {
            m_input.zoomTo(m_workspace.profile().slices.start[slice], m_workspace.profile().slices.end(slice));
            showSlice(slice);
        });
    });
}

void TimelineNavigator::goToPeak()
{
    whenShowing({}, [this] {
        const TrackId id = peakTrack(*m_view.timeline(), m_workspace.selection().counter);
        if (!id) {
            Q_EMIT m_workspace.notice(tr("This recording has no memory counters."));
            return;
        }
        const Track& track = m_view.timeline()->tracks[id];
        m_workspace.select(Selection::ofCounter(m_workspace.profile(), track.counter, track.plot->peak().time));
        m_input.centreOn(track.plot->peak().time);
        m_view.scrollToTrack(id);
    });
}

} // namespace opscope
