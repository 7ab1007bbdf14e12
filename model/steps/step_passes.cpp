#include "steps/step_passes.h"

#include "base/parallel.h"
#include "passes/cause_chains.h"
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
        forEachRowOnAllCores(lane.slices, [&, place = std::size_t{0}](SliceId slice) mutable {
            const SliceId onHost = slices.launcher[slice] ? slices.launcher[slice] : slice;
            if (relations.roles[slice] != SliceRole::Other)
                builder.setStep(slice, intervals->second.at(slices.start[onHost], place));
        });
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

} // namespace opscope
