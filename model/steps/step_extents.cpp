#include "base/statistics.h"
#include "profile/digest.h"
#include "profile/intervals.h"
#include "steps/step_passes.h"

#include "base/groups.h"
#include "base/parallel.h"

#include <algorithm>
#include <map>
#include <utility>

namespace opscope {
namespace {

/// Widens `extent` to hold `more`, or sets it to `more` if it is none.
void include(std::optional<Interval>& extent, Interval more)
{
    if (extent)
        extent = Interval{std::min(extent->start, more.start), std::max(extent->end, more.end)};
    else
        extent = more;
}

/// Returns the part of `extent` that is its step's own, where `previous` is the extent of the step before it.
Interval windowAfter(Interval previous, Interval extent)
{
    const bool follows = previous.start < extent.start && previous.end < extent.end;
    return {follows ? std::max(extent.start, previous.end) : extent.start, extent.end};
}

/// Holds the times of one rank's step while they are being measured.
struct StepExtent {
    std::optional<Interval> onHost;
    std::optional<Interval> onAccelerator;
    /// Covers the slices that are only drawn, on the thread where the first of them starts. Those of other threads are
    /// the spans of workers, which may stay open long after the step's work is done.
    std::optional<Interval> drawn;
    LaneId drawnLane;
    /// Covers the step's marker, if the step has one that says when the host is done with it.
    std::optional<Interval> marked;
    bool hasWork = false;
    Ticks waitTicks = 0;

    void addDrawn(LaneId lane, Interval time)
    {
        if (lane != drawnLane && drawn && drawn->start <= time.start)
            return;
        if (std::exchange(drawnLane, lane) != lane)
            drawn.reset();
        include(drawn, time);
    }

    /// Returns the host's part of the step. An op that outlasts the marker does not stretch it, since the host went on.
    std::optional<Interval> host() const
    {
        std::optional<Interval> extent = onHost;
        for (const std::optional<Interval>& more : {drawn, marked}) {
            if (more)
                include(extent, *more);
        }
        if (marked)
            extent->end = marked->end;
        return extent;
    }

    Interval all() const
    {
        std::optional<Interval> extent = host();
        if (onAccelerator)
            include(extent, *onAccelerator);
        return extent.value_or(Interval());
    }
};

/// Holds the times of a whole rank, and of each of its steps, while they are being measured.
struct RankExtents {
    std::optional<Interval> ops;
    Ticks hostEnd = 0;
    std::map<StepId, StepExtent> steps;
};

/// Returns the first call of the user's own code that is over before the lane's first op, and is long enough to matter.
/// It is none if there is no such call.
SliceId ownWorkBeforeOps(const Profile& profile, const Lane& lane)
{
    constexpr double kShortestMicros = 1000;
    const Slices& slices = profile.slices;
    SliceId firstOp(lane.slices.first);
    while (firstOp.index < lane.slices.last && !slices.isSummed(firstOp))
        ++firstOp.index;
    for (const SliceId slice : IdRange<SliceId>{lane.slices.first, firstOp.index}) {
        const FrameId frame = firstOp.index < lane.slices.last ? profile.frameOf(slice) : FrameId();
        if (frame && !profile.frames[frame].isLibrary && slices.end(slice) <= slices.start[firstOp] &&
            profile.micros(slices.duration[slice]) >= kShortestMicros)
            return slice;
    }
    return {};
}

void measureLane(const Profile& profile, LaneId id, RankExtents& extents)
{
    const Slices& slices = profile.slices;
    const Lane& lane = profile.lanes[id];
    const bool isOnAccelerator = profile.devices[lane.device].role == DeviceRole::Execution;
    const bool usesMarkers = profile.steps.source.kind == StepSource::Kind::Producer;
    const StringId stepMarker = profile.strings->find(kStepMarkerType);
    if (const SliceId call = profile.steps.empty() ? ownWorkBeforeOps(profile, lane) : SliceId())
        include(extents.ops, {slices.start[call], slices.end(call)});
    // Neighbours are mostly in one step, so its entry is looked up only when the step changes. It is then mostly the
    // next.
    StepId currentStep;
    StepExtent* step = nullptr;
    auto nextEntry = extents.steps.begin();
    for (const SliceId slice : lane.slices) {
        const Interval time{slices.start[slice], slices.end(slice)};
        if (slices.isSummed(slice))
            include(extents.ops, time);
        if (slices.kind[slice] == SliceKind::Cpu)
            extents.hostEnd = std::max(extents.hostEnd, time.end);
        if (!slices.step[slice] || slices.kind[slice] == SliceKind::PythonFrame)
            continue;
        if (slices.step[slice] != currentStep) {
            currentStep = slices.step[slice];
            const auto entry = extents.steps.try_emplace(nextEntry, currentStep);
            step = &entry->second;
            nextEntry = std::next(entry);
        }
        if (isOnAccelerator)
            include(step->onAccelerator, time);
        else if (slices.isSummed(slice) || !lane.nests)
            include(step->onHost, time);
        else
            step->addDrawn(id, time);

        if (!slices.isSummed(slice))
            continue;
        const Op& op = profile.ops[slices.op[slice]];
        if (slices.kind[slice] == SliceKind::Accelerator || op.role == OpRole::Operator)
            step->hasWork = true;
        if (slices.work[slice] == WorkKind::Wait)
            step->waitTicks += time.length();
        if (usesMarkers && op.type == stepMarker && !isOnAccelerator)
            include(step->marked, time);
    }
}

/// Enters the steps of a rank that was reduced. A digest does not keep their times.
void listStepsOf(const RankDigest& digest, const StepTable& steps, RankExtents& extents)
{
    forEachStepNumber(digest, [&](std::int64_t number) { extents.steps[steps.find(number)].hasWork = true; });
}

/// Removes the steps with no work in them, such as the one that the profiler's exit closes. A step that lasts half as
/// long as the others stays: its Python is its work. Returns whether any step was removed.
bool eraseEmptySteps(std::map<StepId, StepExtent>& steps)
{
    std::vector<Ticks> lengths;
    for (const auto& [id, step] : steps) {
        if (step.hasWork)
            lengths.push_back(step.all().length());
    }
    if (lengths.empty() || lengths.size() == steps.size())
        return false;
    const Ticks usual = medianOf(std::move(lengths));
    return std::erase_if(steps, [&](const auto& entry) {
               const StepExtent& step = entry.second;
               return !step.hasWork && step.all().length() - step.waitTicks < usual / 2;
           }) > 0;
}

/// Leaves in the table only the steps that some rank still has, and takes slices out of the steps that their rank
/// lacks.
void keepOnlyListedSteps(Profile& profile, Column<RankId, RankExtents>& extentsOfRank)
{
    const Column<StepId, Step> before = profile.steps;
    Column<StepId, bool> isKept(before.size());
    for (const RankExtents& extents : extentsOfRank) {
        for (const auto& [step, measured] : extents.steps)
            isKept[step] = true;
    }
    profile.steps.clear();
    Column<StepId, StepId> newIds;
    for (const StepId step : before.ids())
        newIds.push_back(isKept[step] ? profile.steps.add(before[step]) : StepId());
    profile.steps.emptyCount = before.size() - profile.steps.size();

    for (const Lane& lane : profile.lanes) {
        const std::map<StepId, StepExtent>& kept = extentsOfRank[profile.devices[lane.device].rank].steps;
        for (const SliceId slice : lane.slices) {
            StepId& step = profile.slices.step[slice];
            step = kept.contains(step) ? newIds[step] : StepId();
        }
    }
    for (OpRecord& record : profile.opRecords)
        record.step = record.step ? newIds[record.step] : StepId();
    for (RankExtents& extents : extentsOfRank) {
        for (const auto& [step, measured] : std::exchange(extents.steps, {}))
            extents.steps[newIds[step]] = measured;
    }
}

Column<RankId, RankExtents> measureRanks(Profile& profile)
{
    Column<RankId, RankExtents> extentsOfRank(profile.ranks.size());
    const Groups<RankId, LaneId> lanesOfRank(profile.ranks.size(), [&](auto add) {
        for (const LaneId lane : profile.lanes.ids())
            add(profile.devices[profile.lanes[lane].device].rank, lane);
    });
    forEachOnAllCores(profile.ranks.size(), [&](std::size_t position, std::size_t /*worker*/) {
        for (const LaneId lane : lanesOfRank[RankId(position)])
            measureLane(profile, lane, extentsOfRank[RankId(position)]);
    });
    for (const RankId id : profile.digests.ids())
        listStepsOf(*profile.digests[id], profile.steps, extentsOfRank[id]);

    // The user's own choice of steps stands, and so do the runs of a tfprof recording.
    const bool mayErase = profile.mean == Mean::PerStep && profile.steps.source.kind != StepSource::Kind::Chosen;
    bool erasedAny = false;
    for (const RankId id : profile.ranks.ids()) {
        // A step that was found as a turn of a loop already has the interval in which the host was in that turn.
        for (const RankStep& known : std::exchange(profile.steps.byRank[id], {}))
            include(extentsOfRank[id].steps[known.step].marked, known.extent);
        erasedAny = (mayErase && eraseEmptySteps(extentsOfRank[id].steps)) || erasedAny;
    }
    profile.steps.emptyCount = 0;
    if (erasedAny)
        keepOnlyListedSteps(profile, extentsOfRank);
    return extentsOfRank;
}

} // namespace

void measureExtents(Profile& profile)
{
    for (const SliceId slice : profile.slices.ids())
        profile.end = std::max(profile.end, profile.slices.end(slice));

    const Column<RankId, RankExtents> extentsOfRank = measureRanks(profile);
    Column<StepId, std::optional<Interval>> extentOfStep(profile.steps.size());
    for (const RankId id : profile.ranks.ids()) {
        Rank& rank = profile.ranks[id];
        rank.recorded = extentsOfRank[id].ops.value_or(Interval());
        rank.hostEnd = extentsOfRank[id].hostEnd;
        Interval previous;
        for (const auto& [step, measured] : extentsOfRank[id].steps) {
            const Interval extent = measured.all();
            Interval window = windowAfter(previous, extent);
            window.start = std::clamp(rank.backlogEnd, window.start, window.end);
            profile.steps.byRank[id].push_back({step, extent, window, measured.host().value_or(Interval()).end});
            previous = extent;
            include(extentOfStep[step], extent);
        }
    }
    Interval previous;
    for (const StepId id : profile.steps.ids()) {
        Step& step = profile.steps[id];
        step.extent = extentOfStep[id].value_or(Interval());
        step.window = windowAfter(std::exchange(previous, step.extent), step.extent);
    }
    profile.steps.countPerRank = profile.steps.countOf([](const Step&) { return true; });
}

} // namespace opscope
