#include "selection/selection_facts.h"

#include "profile/flow_index.h"

namespace opscope {

namespace {

void addLaunchedWork(const Profile& profile, RunId slice, SelectionFacts& facts)
{
    const Runs& runs = profile.runs;
    for (const RunId run : runs.ids()) {
        const RunId call = runs.launcher[run];
        if (call && runs.lane[call] == runs.lane[slice] && runs.start[call] >= runs.start[slice] &&
            runs.end(call) <= runs.end(slice)) {
            facts.launchedMicros += profile.micros(runs.duration[run]);
            ++facts.launchedCount;
        }
    }
}

} // namespace

SelectionFacts gatherFacts(const IndexPtr& index, const Selection& selection, const Options& options)
{
    constexpr std::size_t kMostBlocks = 40;
    const Profile& profile = index->profile();
    SelectionFacts facts{index, selection};
    if (selection.runs && !selection.runs->empty()) {
        facts.ops = describeRuns(*index, *selection.runs, options);
        if (!facts.ops)
            facts.emptyPeriod = Period(profile, options.step, options.timeRange).description();
    } else if (selection.ops && !selection.ops->empty()) {
        facts.ops = describeOps(*index, *selection.ops, options, selection.scope);
    }
    if (selection.run) {
        facts.arguments = argumentsOf(profile, selection.run);
        addLaunchedWork(profile, selection.run, facts);
        flowsOf(*index);
    }
    if (selection.counter) {
        const Counter& counter = profile.counters[selection.counter];
        facts.liveBlocks = liveAt(profile, counter, selection.time);
        facts.sample = CounterPlot(counter, 0, 0).at(selection.time);
        facts.liveBlocks.resize(std::min(facts.liveBlocks.size(), kMostBlocks));
        facts.otherBytes = facts.sample ? facts.sample->value : 0;
        for (const LiveBlock& block : facts.liveBlocks)
            facts.otherBytes -= static_cast<double>(block.bytes);
    }
    return facts;
}

} // namespace opscope
