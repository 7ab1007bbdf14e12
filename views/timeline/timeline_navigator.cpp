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
    connect(&workspace, &Workspace::selectionChanged, this, [this] {
        showSelection();
        followSelectedSlice();
    });
    connect(&workspace, &Workspace::rankRequested, this,
            [this](RankId rank) { whenShowing({}, [this, rank] { m_view.scrollToRank(rank); }); });
    connect(&m_input, &TimelineInput::zoomToSelectionRequested, this, &TimelineNavigator::zoomToSelection);
    connect(&workspace, &Workspace::timeRequested, this, &TimelineNavigator::showTime);
    connect(&workspace, &Workspace::revealRequested, this, [this] {
        // The SQL tab has no row for the selection, and leaves it to the timeline below.
        if (showsTimeline(m_workspace.tab()) || m_workspace.tab() == kSqlTab)
            zoomToSelection();
    });
}

void TimelineNavigator::followTimeline()
{
    if (m_view.timeline() == nullptr) {
        m_pendingAction = {};
        m_lit = {};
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
    if (m_view.timeline() == nullptr)
        return;
    const Selection& selection = m_workspace.selection();
    m_view.setSelection(selection);
    // Selecting rows lights their slices. Picking one of those slices leaves them lit, and picking any other puts them
    // out.
    const Highlight* highlight = m_view.canvas().highlight.get();
    const bool staysLit = selection.slice && m_lit.hasWork() &&
                          (highlight != nullptr ? std::ranges::count(highlight->slices, selection.slice) > 0
                                                : m_lit.lead == selection.lead);
    const Selection lit = selection.slice || !selection.hasWork() ? Selection() : selection;
    if (!staysLit && m_lit != lit) {
        m_lit = lit;
        m_hasToFollow = true;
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
        if (!m_layingOut.isBusy() && std::exchange(m_hasToFollow, false) && !m_pendingAction)
            followLitSlices();
        runPendingAction();
    };
    if (!timeline || (m_searchText.empty() && !m_lit.hasWork() && !m_showsCriticalPath)) {
        m_highlighting->cancel();
        land(nullptr);
        return;
    }
    m_highlighting->start(
        [timeline, text = m_searchText, lit = m_lit, showsPath = m_showsCriticalPath,
         range = m_workspace.options().timeRange](Progress& progress) {
            if (!text.empty())
                return std::make_shared<const Highlight>(highlightText(*timeline, text, range, progress));
            if (showsPath)
                return std::make_shared<const Highlight>(highlightCriticalPath(*timeline, progress));
            return std::make_shared<const Highlight>(
                highlightWhere(*timeline, progress, lit.testOfSlices(*timeline->index, progress)));
        },
        land);
}

/// Moves the view as little as it takes to show one of the lit slices. Lanes that the user has put away stay so.
void TimelineNavigator::followLitSlices()
{
    const Canvas& canvas = m_view.canvas();
    if (!canvas.highlight || !m_searchText.empty() || m_showsCriticalPath)
        return;
    const Timeline& timeline = *canvas.timeline;
    const Slices& slices = timeline.profile().slices;
    const auto rowsLitInView = [&] {
        const Ticks middle = canvas.scale.timeAt(canvas.plotPx() / 2);
        std::vector<SliceRowId> rows;
        for (const SliceRowId row : canvas.highlight->rows.ids()) {
            if (canvas.highlight->rows[row].nearest(slices, middle, middle - canvas.scale.origin))
                rows.push_back(row);
        }
        return rows;
    };
    if (rowsLitInView().empty()) {
        const SliceId next = nextMatch(slices, canvas.highlight->slices, {}, timeline.home.start, Direction::Forward);
        if (!next || !timeline.rowOf[next])
            return;
        const bool isAtHome = slices.start[next] >= timeline.home.start && slices.start[next] < timeline.home.end;
        const TimeScale around =
            TimeScale{slices.start[next], 0, canvas.scale.ticksPerPx}.pannedBy(-canvas.plotPx() / 3);
        m_workspace.adjustZoom(isAtHome ? std::nullopt : std::optional(around));
    }
    for (const SliceRowId row : rowsLitInView()) {
        if (canvas.layout.bandOf(timeline.trackOf[row]) != nullptr)
            return m_view.scrollToRow(row);
    }
}

/// Brings a slice into view that was selected in another part of the window.
void TimelineNavigator::followSelectedSlice()
{
    const Canvas& canvas = m_view.canvas();
    const SliceId slice = m_workspace.selection().slice;
    if (!slice || !canvas.timeline || m_view.hasFocus() || showsTimeline(m_workspace.tab()) ||
        !canvas.timeline->rowOf[slice])
        return;
    const Slices& slices = canvas.timeline->profile().slices;
    if (canvas.scale.xOf(slices.end(slice)) < 0 || canvas.scale.xOf(slices.start[slice]) > canvas.plotPx())
        m_workspace.adjustZoom(
            TimeScale{slices.start[slice], 0, canvas.scale.ticksPerPx}.pannedBy(-canvas.plotPx() / 3));
    m_view.scrollToRow(canvas.timeline->rowOf[slice]);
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
            m_workspace.editLooks([](Looks& looks) { looks.slices.frames = SliceFilter::Frames::All; });
        whenShowing({}, [this, slice] {
            if (!m_view.timeline()->rowOf[slice] && !m_searchText.empty()) {
                m_workspace.editOptions([](Options& options) {
                    options = withoutRowFilters(options);
                    options.accountTypes = Options().accountTypes;
                });
                if (!m_workspace.profile().slices.step[slice] && m_view.timeline()->step)
                    m_workspace.editOptions([](Options& options) { options.step = {StepChoice::Kind::All}; });
                Q_EMIT m_workspace.notice(tr("The filter hid this match and was cleared. Back restores it."));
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
        const Highlight* lit = m_searchText.empty() && !m_showsCriticalPath ? m_view.canvas().highlight.get() : nullptr;
        if (!slice && lit != nullptr && (!selection.lead || selection.slices || selection.evidence))
            slice = longestOf(*m_view.timeline(), lit->slices);
        else if (!slice)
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
