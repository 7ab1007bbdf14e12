#include "ranks/busy_time.h"

#include "passes/work_kinds.h"
#include "profile/self_time.h"

#include <map>

namespace opscope {

BusyTime busyTimeOf(const Profile& profile, const ParticipantLanes& participant)
{
    const Slices& slices = profile.slices;
    BusyTime busy;
    std::map<WorkKind, Intervals> byKind;
    for (const LaneId id : participant.lanes) {
        const Lane& lane = profile.lanes[id];
        // An op around a collective, such as a TPU's loop, does not hide it.
        const bool isNested = !participant.isAccelerator || hasNestedWork(slices, lane.slices);
        if (isNested) {
            sweepInnermost(slices, lane.slices, 0, profile.end, [&](SliceId slice, Interval time) {
                if (participant.isAccelerator || slices.work[slice] == WorkKind::Compute)
                    byKind[slices.work[slice]].push_back(time);
            });
        }
        for (const SliceId slice : participant.isAccelerator ? lane.slices : IdRange<SliceId>()) {
            // TensorFlow 1 records copies on lanes that add to no sum.
            const bool isDrawnCopy =
                slices.kind[slice] == SliceKind::Drawn && slices.work[slice] == WorkKind::Copy && !lane.nests;
            if (slices.kind[slice] != SliceKind::Accelerator && !isDrawnCopy)
                continue;
            busy.acceleratorWork.push_back(slice);
            if (!isNested)
                byKind[slices.work[slice]].push_back({slices.start[slice], slices.end(slice)});
        }
    }
    for (const LaneId id : slices.any(WorkKind::Collective) ? participant.hostLanes : std::vector<LaneId>()) {
        for (const SliceId slice : profile.lanes[id].slices) {
            if (isHostCollective(profile, slice))
                byKind[WorkKind::Collective].push_back({slices.start[slice], slices.end(slice)});
        }
    }
    busy.compute = unionOf(std::move(byKind[WorkKind::Compute]));
    busy.exposedCommunication = without(unionOf(std::move(byKind[WorkKind::Collective])), busy.compute);
    busy.exposedCopies =
        without(without(unionOf(std::move(byKind[WorkKind::Copy])), busy.compute), busy.exposedCommunication);
    return busy;
}

Column<RankId, RankActivity> activityOfRanks(const Profile& profile)
{
    Column<RankId, BusyTime> ofRank(profile.ranks.size());
    for (const ParticipantLanes& participant : participantsOf(profile)) {
        const BusyTime busy = busyTimeOf(profile, participant);
        std::ranges::copy(busy.compute, std::back_inserter(ofRank[participant.rank].compute));
        std::ranges::copy(busy.exposedCommunication, std::back_inserter(ofRank[participant.rank].exposedCommunication));
    }
    Column<RankId, RankActivity> activities;
    for (BusyTime& busy : ofRank) {
        IntervalSet compute(std::move(busy.compute));
        IntervalSet exposed(without(unionOf(std::move(busy.exposedCommunication)), compute.all()));
        activities.push_back({std::move(compute), std::move(exposed)});
    }
    return activities;
}

} // namespace opscope
