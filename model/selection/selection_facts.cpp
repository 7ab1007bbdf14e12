#include "selection/selection_facts.h"

#include "profile/flow_index.h"
#include "selection/key_facts.h"
#include "timeline/colouring.h"

namespace opscope {

namespace {

void addLaunchedWork(const Profile& profile, SliceId onHost, SelectionFacts& facts)
{
    const Slices& slices = profile.slices;
    for (const SliceId slice : slices.ids()) {
        const SliceId call = slices.launcher[slice];
        if (call && slices.lane[call] == slices.lane[onHost] && slices.start[call] >= slices.start[onHost] &&
            slices.end(call) <= slices.end(onHost)) {
            facts.launchedMicros += profile.micros(slices.duration[slice]);
            ++facts.launchedCount;
        }
    }
}

} // namespace

SelectionFacts gatherFacts(const Question& question, const Selection& selection, const Progress& progress)
{
    constexpr std::size_t kMostBlocks = 40;
    const IndexPtr& index = question.index;
    const Options& options = question.options;
    const Profile& profile = index->profile();
    SelectionFacts facts{index, selection};
    if (selection.evidence) {
        const auto isKernel = [&](SliceId slice) { return profile.slices.kind[slice] == SliceKind::Accelerator; };
        if (std::ranges::all_of(*selection.evidence, isKernel))
            facts.ops = describeSlices(*index, *selection.evidence, options);
    } else if (selection.slices && !selection.slices->empty()) {
        facts.ops = describeSlices(*index, *selection.slices, options);
        if (!facts.ops)
            facts.emptyPeriod = Period(profile, options.step, options.timeRange).description();
    } else if (selection.ops && !selection.ops->empty()) {
        facts.ops = describeOps(*index, *selection.ops, options, selection.scope);
    }
    if (selection.slice) {
        facts.arguments = argumentsOf(profile, selection.slice);
        addLaunchedWork(profile, selection.slice, facts);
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
    // The list of kernels needs their hues, which are worked out here and not on the window's thread.
    if (facts.ops && !facts.ops->kernels.empty())
        colouringOf(*index);
    addKeyFacts(facts, question, progress);
    return facts;
}

} // namespace opscope
