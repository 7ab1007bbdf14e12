#include "steps/step_passes.h"

#include "passes/cause_chains.h"
#include "profile/digest.h"
#include "profile/intervals.h"
#include "steps/step_intervals.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <map>
#include <utility>

namespace opscope {
namespace {

std::map<RankId, StepIntervals> intervalsByRank(const Profile& profile, const SliceRelations& relations)
{
    std::map<RankId, std::vector<StepIntervals::StepInterval>> listed;
    for (const SliceRelations::StepMarker& marker : relations.stepIntervals) {
        const StepIntervals::StepInterval interval{profile.slices.start[marker.slice], profile.slices.end(marker.slice),
                                                   marker.step};
        listed[profile.rankOf(marker.slice)].push_back(interval);
    }
    std::map<RankId, StepIntervals> intervals;
    for (auto& entry : listed)
        intervals.emplace(entry.first, std::move(entry.second));
    return intervals;
}

void findStepsByTime(ProfileBuilder& builder, const SliceRelations& relations)
{
    const Profile& profile = builder.profile();
    const Slices& slices = profile.slices;
    const std::map<RankId, StepIntervals> intervalsOfRank = intervalsByRank(profile, relations);
    for (const LaneId id : relations.lanes) {
        const Lane& lane = profile.lanes[id];
        const auto intervals = intervalsOfRank.find(profile.devices[lane.device].rank);
        if (intervals == intervalsOfRank.end())
            continue;
        for (const SliceId slice : lane.slices) {
            const SliceId onHost = slices.launcher[slice] ? slices.launcher[slice] : slice;
            if (relations.roles[slice] != SliceRole::Other)
                builder.setStep(slice, intervals->second.at(slices.start[onHost]));
        }
    }
}

void findStepsByCause(ProfileBuilder& builder, const SliceRelations& relations)
{
    absl::flat_hash_map<SliceId, StepId> stepOfRoot;
    for (const SliceRelations::StepMarker& root : relations.stepRoots)
        stepOfRoot[root.slice] = root.step;
    const CauseChains chains(builder.profile().slices, relations);
    const PerSlice<SliceId> roots = chains.firstWhere([&](SliceId slice) { return stepOfRoot.contains(slice); });
    // Neighbours mostly share a root, so its step is looked up only when the root changes.
    SliceId root;
    StepId step;
    for (const SliceId slice : relations.slices) {
        if (!roots[slice] || relations.roles[slice] == SliceRole::Other)
            continue;
        if (roots[slice] != root) {
            root = roots[slice];
            step = stepOfRoot[root];
        }
        builder.setStep(slice, step);
    }
}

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
    std::optional<Interval> all;
    Ticks hostEnd = 0;
    Ticks acceleratorEnd = 0;
};

/// Holds the times of a whole rank, and of each of its steps, while they are being measured.
struct RankExtents {
    std::optional<Interval> ops;
    Ticks hostEnd = 0;
    std::map<StepId, StepExtent> steps;
};

void measureLane(const Profile& profile, const Lane& lane, RankExtents& extents)
{
    const Slices& slices = profile.slices;
    const bool isOnAccelerator = profile.devices[lane.device].role == DeviceRole::Execution;
    // Neighbours are mostly in one step, so its entry is looked up only when the step changes.
    StepId currentStep;
    StepExtent* currentExtent = nullptr;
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
            currentExtent = &extents.steps[currentStep];
        }
        include(currentExtent->all, time);
        Ticks& end = isOnAccelerator ? currentExtent->acceleratorEnd : currentExtent->hostEnd;
        end = std::max(end, time.end);
    }
}

/// Enters the steps of a rank that was reduced. A digest does not keep their times.
void listStepsOf(const RankDigest& digest, const StepTable& steps, RankExtents& extents)
{
    forEachStepNumber(digest, [&](std::int64_t number) { extents.steps[steps.find(number)].all = Interval(); });
}

std::size_t stepCountPerRank(const StepTable& steps)
{
    std::size_t most = 0;
    for (const std::vector<RankStep>& ofRank : steps.byRank)
        most = std::max(most, ofRank.size());
    // A lone rank has recorded every step, including those in which it has no slice.
    return steps.byRank.size() > 1 && most > 0 ? most : steps.size();
}

} // namespace

void findSteps(ProfileBuilder& builder, const SliceRelations& relations)
{
    // A step's root overrules a step's interval, so the roots are applied second.
    findStepsByTime(builder, relations);
    if (!relations.stepRoots.empty())
        findStepsByCause(builder, relations);
}

void sortSteps(Profile& profile)
{
    const auto hasLowerNumber = [](const Step& a, const Step& b) { return a.number < b.number; };
    if (std::is_sorted(profile.steps.begin(), profile.steps.end(), hasLowerNumber))
        return;
    const Column<StepId, Step> unsorted = profile.steps;
    std::sort(profile.steps.begin(), profile.steps.end(), hasLowerNumber);
    Column<StepId, StepId> newIds;
    for (const Step& step : unsorted)
        newIds.push_back(profile.steps.find(step.number));

    for (StepId& step : profile.slices.step) {
        if (step)
            step = newIds[step];
    }
    for (OpRecord& record : profile.opRecords) {
        if (record.step)
            record.step = newIds[record.step];
    }
}

void measureExtents(Profile& profile)
{
    for (const SliceId slice : profile.slices.ids())
        profile.end = std::max(profile.end, profile.slices.end(slice));

    Column<RankId, RankExtents> extentsOfRank(profile.ranks.size());
    for (const Lane& lane : profile.lanes)
        measureLane(profile, lane, extentsOfRank[profile.devices[lane.device].rank]);

    for (const RankId id : profile.digests.ids())
        listStepsOf(*profile.digests[id], profile.steps, extentsOfRank[id]);

    Column<StepId, std::optional<Interval>> extentOfStep(profile.steps.size());
    for (const RankId id : profile.ranks.ids()) {
        Rank& rank = profile.ranks[id];
        rank.recorded = extentsOfRank[id].ops.value_or(Interval());
        rank.hostEnd = extentsOfRank[id].hostEnd;
        // A step that was found as a turn of a loop already has an extent, which includes the time between its ops and
        // those of the next step.
        for (const RankStep& known : std::exchange(profile.steps.byRank[id], {}))
            include(extentsOfRank[id].steps[known.step].all, known.extent);
        Interval previous;
        for (const auto& [step, measured] : extentsOfRank[id].steps) {
            const Interval extent = *measured.all;
            Interval window = windowAfter(previous, extent);
            window.start = std::clamp(rank.backlogEnd, window.start, window.end);
            const Ticks hostEnd = extent.end > measured.acceleratorEnd ? extent.end : measured.hostEnd;
            profile.steps.byRank[id].push_back({step, extent, window, hostEnd});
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
    profile.steps.countPerRank = stepCountPerRank(profile.steps);
}

} // namespace opscope
