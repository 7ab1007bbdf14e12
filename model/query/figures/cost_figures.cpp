#include "query/figures/cost_figures.h"

#include "costs/roofs.h"
#include "query/figures/op_figures.h"

#include <fmt/format.h>

namespace opscope {
namespace {

/// Calls `use(node, costed, share)` for each cost in the period. `share` is null where a row gets all of it.
template <class Use>
void forEachPlacedCost(const MeasuredTree& measured, const Period& period, Use use)
{
    const CostIndex& costs = costsOf(*measured.index);
    const Slices& slices = measured.index->profile().slices;
    const SlicePlaces places(measured);
    for (const CostedId id : costs.slices.ids()) {
        const CostedSlice& costed = costs.slices[id];
        if (measured.view->rows == View::Rows::Kernels) {
            for (const CostIndex::KernelShare& share : costs.kernels[id]) {
                if (period.timeOf(share.kernel) && places[share.kernel])
                    use(places[share.kernel], costed, &share);
            }
        } else if (period.timeOf(costed.slice) && places[costed.slice]) {
            // Where a type is split by device or kernel, the work goes with the kernel that did it.
            const SliceId kernel = costed.mainKernel;
            const bool isOwnKernel = kernel && slices.op[kernel] == slices.op[costed.slice] && places[kernel];
            use(places[isOwnKernel ? kernel : costed.slice], costed, nullptr);
        }
    }
}

} // namespace

void addFlopsToOps(const ProfileIndex& index, const Period& period, const PeakChoice& peaks, FigureTable<OpId>& figures)
{
    const Profile& profile = index.profile();
    if (!profile.hasFlopsOfSlices())
        return;
    const CostIndex& costs = costsOf(index);
    const Roofs roofs(profile, costs, peaks);
    for (const CostedSlice& costed : costs.slices) {
        const OpId op = profile.slices.op[costed.slice];
        const double flops = roofs.flopsOf(costed);
        if (flops > 0 && profile.ops[op].flopsPerRun == 0 && period.timeOf(costed.slice))
            figures.add(op, Figure::Flops, std::llround(flops));
    }
}

void addFlopsToSliceRows(MeasuredTree& measured, const Period& period, const PeakChoice& peaks)
{
    if (measured.nodeOfSlice.empty() || !recordsFigure(*measured.index, Figure::Flops))
        return;
    const Profile& profile = measured.index->profile();
    const Roofs roofs(profile, costsOf(*measured.index), peaks);
    forEachPlacedCost(
        measured, period, [&](NodeId node, const CostedSlice& costed, const CostIndex::KernelShare* share) {
            const double flops = roofs.flopsOf(costed) * (share != nullptr ? share->fraction : 1);
            if (!(flops > 0))
                return;
            const std::int64_t mean =
                std::llround(flops) / period.divisorOf(profile.ops[profile.slices.op[costed.slice]]);
            measured.figures.self.add(node, Figure::Flops, mean);
            // A kernel's group adds its flops to its row too. An op type needs none, since it has them from its ops.
            if (const NodeId row = measured.tree->nodes[node].parent; share != nullptr && row != ViewTree::root())
                measured.figures.self.add(row, Figure::Flops, mean);
        });
}

NodeCosts::NodeCosts(const MeasuredTree& measured, const Period& period, const PeakChoice& peaks,
                     const Progress& progress)
    : self(measured.tree->nodes.size())
{
    const Profile& profile = measured.index->profile();
    const Roofs roofs(profile, costsOf(*measured.index), peaks);
    forEachPlacedCost(measured, period,
                      [&](NodeId node, const CostedSlice& costed, const CostIndex::KernelShare* share) {
                          progress.check();
                          const std::int64_t steps =
                              period.scale().steps * period.divisorOf(profile.ops[profile.slices.op[costed.slice]]);
                          self[node].add(share != nullptr ? roofs.sumsOf(costed, *share) : roofs.sumsOf(costed),
                                         1 / static_cast<double>(steps));
                      });

    whole = self;
    for (NodeId node(whole.size() - 1); node != ViewTree::root(); --node.index) {
        const NodeId parent = measured.tree->nodes[node].parent;
        whole[parent].add(whole[node]);
        if (!sumsChildren(parent, measured.view))
            self[parent] = whole[parent];
    }
}

MeasureValues NodeCosts::valuesOf(const Measure& measure) const
{
    MeasureValues values{&measure};
    for (const NodeId node : whole.ids()) {
        if (measure.unit == Unit::Text)
            values.texts.push_back((whole[node].*measure.textOfCosts)());
        else
            values.whole.push_back((whole[node].*measure.numberOfCosts)());
        if (measure.combine == Combine::Sum)
            values.self.push_back((self[node].*measure.numberOfCosts)());
    }
    return values;
}

std::string describeRunsBeyondPeak(const CostSums& sums)
{
    return fmt::format("no rate is given for {} that would be faster than the device's peak; either less was done than "
                       "the shapes say, the data was in a cache, or the peak in the device table is too low",
                       units::counted(std::llround(std::ceil(sums.runsBeyondPeak())), "run"));
}

std::string describeMissingFlops(const MeasuredTree& measured)
{
    const MeasureValues* lacking = measured.figures.valuesOf(&runsWithoutFlopsMeasure());
    if (lacking == nullptr)
        return {};
    if (!recordsFigure(*measured.index, Figure::Flops))
        return "This recording has no flops. " + measured.index->profile().flopsHint;
    const double count = std::ceil(lacking->whole[ViewTree::root()]);
    if (!(count > 0))
        return {};
    return fmt::format(
        "Totals of flops are lower bounds: those of {} of matmuls, convolutions or attention are unknown.",
        units::counted(std::llround(count), "run"));
}

} // namespace opscope
