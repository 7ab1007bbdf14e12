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
    if (!events.facts.mayHave(kGraphNodeId.id))
        return;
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
    std::vector<SliceId> workOfGraphs;
    for (const SliceRelations::Correlation& work : relations.launchedWork) {
        const SliceId launch = slices.launcher[work.slice];
        const auto isGraphLaunch = [&] { return purposeOfCall(events.name(launch)) == CallPurpose::StartGraph; };
        if (launch && slices.op[launch] && launchesGraph.get(slices.name[launch], isGraphLaunch))
            workOfGraphs.push_back(work.slice);
    }
    std::ranges::stable_sort(workOfGraphs, {}, [&](SliceId work) { return slices.launcher[work].index; });
    std::vector<GraphReplay> replays;
    for (const SliceId work : workOfGraphs) {
        if (replays.empty() || replays.back().launch != slices.launcher[work])
            replays.push_back({slices.launcher[work]});
        replays.back().work.push_back(work);
    }

    Memo<StringId, std::optional<std::int64_t>> batchSizes;
    using StepKey = std::tuple<RankId, StepId, SliceId>;
    absl::flat_hash_map<StepKey, std::size_t> countOfStep;
    std::vector<StepKey> stepKeys;
    for (GraphReplay& replay : replays) {
        const SliceId launch = replay.launch;
        putWorkInOrder(events, replay);
        replay.graphId = events.number(replay.work.front(), kGraphId).value_or(0);
        SliceId annotation = launch;
        for (; annotation; annotation = slices.parent[annotation]) {
            replay.batchSize =
                batchSizes.get(slices.name[annotation], [&] { return batchSizeOfStep(events.name(annotation)); });
            if (replay.batchSize)
                break;
        }
        stepKeys.emplace_back(events.builder.profile().rankOf(launch), slices.step[launch], annotation);
        replay.position = countOfStep[stepKeys.back()]++;
    }
    for (std::size_t i = 0; i < replays.size(); ++i)
        replays[i].countInStep = countOfStep[stepKeys[i]];
    return replays;
}

} // namespace opscope
