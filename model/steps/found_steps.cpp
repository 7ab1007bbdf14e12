#include "steps/found_steps.h"

#include "base/memo.h"
#include "base/parallel.h"
#include "base/text.h"
#include "steps/step_intervals.h"
#include "steps/step_names.h"

#include <re2/re2.h>

#include <map>
#include <numeric>

namespace opscope {
namespace {

using MarkedIntervals = std::vector<StepIntervals::StepInterval>;

/// Returns, for each rank, the interval from the start of its first op on the host to the end of its last. In a
/// recording of kernels alone, those stand in for the ops.
Column<RankId, Interval> hostExtents(const Profile& profile)
{
    const SliceKind wanted = profile.slices.any(SliceKind::Cpu) ? SliceKind::Cpu : SliceKind::Accelerator;
    Column<RankId, Interval> extents(profile.ranks.size(), {std::numeric_limits<Ticks>::max(), 0});
    for (const SliceId slice : profile.slices.ids()) {
        if (profile.slices.kind[slice] != wanted)
            continue;
        Interval& extent = extents[profile.rankOf(slice)];
        extent = {std::min(extent.start, profile.slices.start[slice]), std::max(extent.end, profile.slices.end(slice))};
    }
    return extents;
}

MarkedIntervals intervalsOf(const Slices& slices, const std::vector<SliceId>& markers, const std::vector<StepId>& steps,
                            StepShape shape, Interval host)
{
    MarkedIntervals intervals;
    for (const SliceId marker : markers)
        intervals.push_back({slices.start[marker], slices.end(marker), steps[intervals.size()]});
    if (intervals.empty() || shape == StepShape::Around)
        return intervals;

    if (shape == StepShape::Closing || shape == StepShape::Preceded) {
        Ticks previousEnd = std::min(host.start, intervals.front().start);
        // Nothing marks the start of the first step, so as much is taken to lead up to it as to the second.
        if (shape == StepShape::Preceded && intervals.size() > 1)
            previousEnd = std::max(previousEnd, intervals[0].start - (intervals[1].start - intervals[0].end));
        for (StepIntervals::StepInterval& interval : intervals)
            interval.start = std::exchange(previousEnd, interval.end);
        return intervals;
    }
    for (std::size_t next = 1; next < intervals.size(); ++next)
        intervals[next - 1].end = intervals[next].start;
    // Nothing marks the end of the last step, so it is taken to be as long as the one before it.
    StepIntervals::StepInterval& last = intervals.back();
    if (intervals.size() > 1) {
        const Ticks usualLength = last.start - intervals[intervals.size() - 2].start;
        // What little follows is the rest of that step, which happens to be longer.
        const bool isNearEnd = host.end - last.start < usualLength + usualLength / 2;
        last.end = std::max(last.end, isNearEnd ? host.end : last.start + usualLength);
    }
    return intervals;
}

/// Returns the numbers that markers such as `iteration 41` state. The result is none unless every marker has a number
/// and the numbers rise.
std::optional<std::vector<std::int64_t>> statedNumbersOf(const Profile& profile, const std::vector<SliceId>& markers)
{
    static const RE2 kOneNumber(R"(\D*(\d{1,15})\D*)");
    std::vector<std::int64_t> numbers;
    for (const SliceId marker : markers) {
        std::int64_t number = 0;
        const bool isNumbered =
            profile.hasRole(marker, OpRole::Annotation) && RE2::FullMatch(profile.name(marker), kOneNumber, &number);
        if (!isNumbered || (!numbers.empty() && number <= numbers.back()))
            return std::nullopt;
        numbers.push_back(number);
    }
    return numbers;
}

/// Gives the profile a step for each number that any rank has, and returns the steps of each rank's markers.
Column<RankId, std::vector<StepId>> numberSteps(Profile& profile, const StepMarkers& markers, StepShape shape)
{
    Column<RankId, std::vector<std::int64_t>> numbersOfRank;
    std::vector<std::int64_t> allNumbers;

    for (const std::vector<SliceId>& ofRank : markers) {
        std::vector<std::int64_t> numbers(ofRank.size());
        std::iota(numbers.begin(), numbers.end(), 0);
        // The number in a server's annotation counts its requests or tokens.
        if (const auto stated = statedNumbersOf(profile, ofRank);
            stated && !stated->empty() && shape != StepShape::Serving)
            numbers = *stated;
        allNumbers.insert(allNumbers.end(), numbers.begin(), numbers.end());
        numbersOfRank.push_back(std::move(numbers));
    }
    profile.steps.setNumbers(std::move(allNumbers));

    Column<RankId, std::vector<StepId>> steps(markers.size());
    for (const RankId rank : markers.ids()) {
        for (const std::int64_t number : numbersOfRank[rank])
            steps[rank].push_back(profile.steps.find(number));
    }
    return steps;
}

/// Returns the position of a step's interval among `intervals`, which must hold it.
std::size_t positionOf(const MarkedIntervals& intervals, StepId step)
{
    return static_cast<std::size_t>(
        std::ranges::lower_bound(intervals, step, std::less(), &StepIntervals::StepInterval::step) - intervals.begin());
}

StepId stepOfSlice(const Profile& profile, SliceId slice, const MarkedIntervals& intervals, const StepIntervals& finder,
                   std::size_t& place)
{
    const Slices& slices = profile.slices;
    const SliceId launch = slices.launcher[slice];
    if (!slices.isSummed(slice))
        return {};
    if (slices.kind[slice] == SliceKind::Accelerator) {
        const bool isBacklog = !launch && slices.end(slice) <= profile.ranks[profile.rankOf(slice)].backlogEnd;
        return isBacklog ? StepId() : finder.at(slices.start[launch ? launch : slice], place);
    }

    // An annotation around the whole loop, or around a step of another kind, may start within a step too.
    const StepId step = finder.at(slices.start[slice], place);
    const bool outlastsStep = step && profile.hasRole(slice, OpRole::Annotation) &&
                              slices.end(slice) > intervals[positionOf(intervals, step)].end;
    return outlastsStep ? StepId() : step;
}

} // namespace

StepMarkers outermostOnOneThread(const Profile& profile, const std::vector<SliceId>& matches)
{
    struct OnLane {
        std::vector<SliceId> slices;
        Wide time = 0;
    };
    const Slices& slices = profile.slices;
    std::map<LaneId, OnLane> byLane;
    for (const SliceId slice : matches) {
        OnLane& onLane = byLane[slices.lane[slice]];
        if (!onLane.slices.empty() && slices.start[slice] < slices.end(onLane.slices.back()))
            continue;
        onLane.slices.push_back(slice);
        onLane.time += slices.duration[slice];
    }

    StepMarkers markers(profile.ranks.size());
    Column<RankId, Wide> mostTime(profile.ranks.size(), -1);
    for (auto& [lane, onLane] : byLane) {
        const RankId rank = profile.devices[profile.lanes[lane].device].rank;
        if (onLane.time > mostTime[rank]) {
            mostTime[rank] = onLane.time;
            markers[rank] = std::move(onLane.slices);
        }
    }
    return markers;
}

void replaceSteps(Profile& profile, const StepMarkers& markers, StepShape shape, StepSource source)
{
    constexpr double kLongestSchedulingMicros = 50'000;
    Slices& slices = profile.slices;
    const Column<RankId, Interval> hosts = hostExtents(profile);
    profile.steps.source = std::move(source);
    profile.hasStatedStartUp = false;
    const Column<RankId, std::vector<StepId>> steps = numberSteps(profile, markers, shape);
    Column<RankId, MarkedIntervals> intervals;
    Column<RankId, StepIntervals> finders;

    for (const RankId rank : profile.ranks.ids()) {
        intervals.push_back(intervalsOf(slices, markers[rank], steps[rank], shape, hosts[rank]));
        finders.emplace_back(intervals[rank]);

        profile.steps.byRank[rank].clear();
        for (const StepIntervals::StepInterval& interval : intervals[rank])
            profile.steps.byRank[rank].push_back({.step = interval.step, .extent = {interval.start, interval.start}});
    }

    forEachRowOnAllCores(slices.ids(), [&, place = std::size_t{0}](SliceId slice) mutable {
        const RankId rank = profile.rankOf(slice);
        slices.step[slice] = stepOfSlice(profile, slice, intervals[rank], finders[rank], place);
    });
    for (const Lane& lane : profile.lanes) {
        const RankId rank = profile.devices[lane.device].rank;
        // Neighbours are mostly in one step, so its extent is looked up only when the step changes.
        StepId step;
        Interval* extent = nullptr;
        for (const SliceId slice : lane.slices) {
            if (!slices.step[slice] || slices.kind[slice] != SliceKind::Cpu)
                continue;
            if (std::exchange(step, slices.step[slice]) != slices.step[slice])
                extent = &profile.steps.byRank[rank][positionOf(intervals[rank], step)].extent;
            extent->end = std::max(extent->end, slices.end(slice));
        }
    }
    for (OpRecord& record : profile.opRecords)
        record.step = record.device ? finders[profile.devices[record.device].rank].at(record.time) : StepId();

    for (const RankId rank : profile.ranks.ids()) {
        for (RankStep& step : profile.steps.byRank[rank]) {
            const Ticks intervalEnd = intervals[rank][positionOf(intervals[rank], step.step)].end;
            const bool waitsForRequests =
                shape == StepShape::Serving && profile.micros(intervalEnd - step.extent.end) > kLongestSchedulingMicros;
            if (!waitsForRequests)
                step.extent.end = intervalEnd;
        }
    }
}

void findStepKinds(Profile& profile)
{
    const Slices& slices = profile.slices;
    if (profile.steps.empty())
        return;
    Memo<StringId, StepKind> kinds;
    for (const SliceId slice : slices.ids()) {
        if (!slices.step[slice] || !profile.hasRole(slice, OpRole::Annotation))
            continue;
        const StepKind kind =
            kinds.get(slices.name[slice], [&] { return kindOfServingStep(profile.strings[slices.name[slice]]); });
        Step& step = profile.steps[slices.step[slice]];
        if (kind != StepKind::Plain && step.kind != StepKind::Prefill)
            step.kind = kind;
    }
}

} // namespace opscope
