#include "ranks/busy_time.h"

#include "passes/work_kinds.h"
#include "profile/self_time.h"

#include <map>

namespace opscope {

BusyTime busyTimeOf(const Profile& profile, const PartyLanes& party)
{
    const Runs& runs = profile.runs;
    BusyTime busy;
    std::map<WorkKind, Intervals> byKind;
    for (const LaneId id : party.lanes) {
        const Lane& lane = profile.lanes[id];
        // An op around a collective, such as a TPU's loop, does not hide it.
        const bool isNested = !party.isAccelerator || hasNestedWork(runs, lane.runs);
        if (isNested) {
            sweepInnermost(runs, lane.runs, 0, profile.end, [&](RunId run, Interval time) {
                if (party.isAccelerator || runs.work[run] == WorkKind::Compute)
                    byKind[runs.work[run]].push_back(time);
            });
        }
        for (const RunId run : party.isAccelerator ? lane.runs : IdRange<RunId>()) {
            // TensorFlow 1 records copies on lanes that add to no sum.
            const bool isDrawnCopy =
                runs.kind[run] == RunKind::Drawn && runs.work[run] == WorkKind::Copy && !lane.nests;
            if (runs.kind[run] != RunKind::Accelerator && !isDrawnCopy)
                continue;
            busy.acceleratorWork.push_back(run);
            if (!isNested)
                byKind[runs.work[run]].push_back({runs.start[run], runs.end(run)});
        }
    }
    for (const LaneId id : runs.any(WorkKind::Collective) ? party.hostLanes : std::vector<LaneId>()) {
        for (const RunId run : profile.lanes[id].runs) {
            if (isHostCollective(profile, run))
                byKind[WorkKind::Collective].push_back({runs.start[run], runs.end(run)});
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
    for (const PartyLanes& party : partiesOf(profile)) {
        const BusyTime busy = busyTimeOf(profile, party);
        std::ranges::copy(busy.compute, std::back_inserter(ofRank[party.rank].compute));
        std::ranges::copy(busy.exposedCommunication, std::back_inserter(ofRank[party.rank].exposedCommunication));
    }
    Column<RankId, RankActivity> activities;
    for (BusyTime& busy : ofRank) {
        Windows compute(std::move(busy.compute));
        Windows exposed(without(unionOf(std::move(busy.exposedCommunication)), compute.all()));
        activities.push_back({std::move(compute), std::move(exposed)});
    }
    return activities;
}

} // namespace opscope
