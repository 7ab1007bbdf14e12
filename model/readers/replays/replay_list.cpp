#include "readers/replays/replay_list.h"

#include "passes/work_names.h"
#include "steps/step_names.h"

#include <algorithm>

namespace opscope {
namespace {

const NumberKey kGraphId{"graph id"};
const NumberKey kGraphNodeId{"graph node id"};

void putWorkInOrder(const Events& events, GraphReplay& replay)
{
    const auto nodeIdOf = [&](SliceId work) { return events.number(work, kGraphNodeId).value_or(0); };
    std::ranges::stable_sort(replay.work, {}, [&](SliceId work) { return events.slices.start[work]; });
    // Ids rise in the order in which the nodes were made. Work that has none states 0.
    std::vector<SliceId> byId = replay.work;
    std::ranges::stable_sort(byId, {}, nodeIdOf);
    replay.hasNodeIds =
        std::ranges::adjacent_find(byId, {}, nodeIdOf) == byId.end() &&
        std::ranges::all_of(byId, [&](SliceId work) { return events.number(work, kGraphNodeId).has_value(); });
    if (replay.hasNodeIds)
        replay.work = std::move(byId);
}

} // namespace

std::vector<GraphReplay> listReplays(const Events& events, const SliceRelations& relations)
{
    const Slices& slices = events.slices;
    Memo<StringId, bool> launchesGraph;
    std::map<SliceId, std::vector<SliceId>> workOfLaunch;
    for (const SliceRelations::Correlation& work : relations.launchedWork) {
        const SliceId launch = slices.launcher[work.slice];
        const auto isGraphLaunch = [&] { return purposeOfCall(events.name(launch)) == CallPurpose::StartGraph; };
        if (launch && slices.op[launch] && launchesGraph.get(slices.name[launch], isGraphLaunch))
            workOfLaunch[launch].push_back(work.slice);
    }

    std::vector<GraphReplay> replays;
    Memo<StringId, std::optional<std::int64_t>> batchSizes;
    std::map<std::tuple<RankId, StepId, SliceId>, std::vector<std::size_t>> ofStep;
    for (auto& [launch, work] : workOfLaunch) {
        GraphReplay& replay = replays.emplace_back(GraphReplay{launch, std::move(work)});
        putWorkInOrder(events, replay);
        replay.graphId = events.number(replay.work.front(), kGraphId).value_or(0);
        SliceId annotation = launch;
        for (; annotation; annotation = slices.parent[annotation]) {
            replay.batchSize =
                batchSizes.get(slices.name[annotation], [&] { return batchSizeOfStep(events.name(annotation)); });
            if (replay.batchSize)
                break;
        }
        ofStep[{events.builder.profile().rankOf(launch), slices.step[launch], annotation}].push_back(replays.size() -
                                                                                                     1);
    }
    for (const auto& [step, members] : ofStep) {
        for (std::size_t position = 0; position < members.size(); ++position) {
            replays[members[position]].position = position;
            replays[members[position]].countInStep = members.size();
        }
    }
    return replays;
}

} // namespace opscope
