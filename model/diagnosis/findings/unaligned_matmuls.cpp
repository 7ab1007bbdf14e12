#include "diagnosis/findings/kernel_changes.h"

#include <fmt/format.h>

namespace opscope {
namespace {

constexpr double kAlignment = 8;
/// Padding a dimension smaller than this would add much work.
constexpr double kSmallestDimension = 64;
/// The time of a matmul shorter than this is mostly the cost of starting it.
constexpr double kShortestMatmulMicros = 20;
/// A matmul is slow below `kSlowShare` of its roofline, and is taken to reach `kPaddedShare` once it is padded.
constexpr double kSlowShare = 0.35;
constexpr double kPaddedShare = 0.6;

/// Returns the size of a large dimension, n or k, that is not a multiple of `kAlignment`, or 0 if there is none. The
/// number of rows, m, is not a dimension that is contiguous in memory, so it does not matter.
double unalignedDimensionOf(const Cost& cost)
{
    for (const double size : {cost.n, cost.k}) {
        if (size >= kSmallestDimension && std::fmod(size, kAlignment) != 0)
            return size;
    }
    return 0;
}

} // namespace

std::vector<Finding> findUnalignedMatmuls(const PlanSoFar& inspection)
{
    if (inspection.accelerators.empty())
        return {};
    const CostIndex& costs = inspection.costs();
    const Roofs roofs(inspection.profile, costs, inspection.summary.peaks);
    KernelChanges changes(inspection);
    std::set<StringId> types;
    std::map<double, Ticks> ticksByDimension;
    CostSums all;
    for (const CostedId id : costs.slices.ids()) {
        const CostedSlice& costed = costs.slices[id];
        const double dimension = unalignedDimensionOf(costs.costOf(costed));
        const bool isOnTensorCores = costed.arithmetic && costed.arithmetic > NumberType::Fp32;
        if (dimension == 0 || !isOnTensorCores || !changes.isOpen(id))
            continue;
        const CostSums sums = roofs.sumsOf(costed);
        if (!(sums.rooflineShare() < kSlowShare) || sums.microsWithFlops() < kShortestMatmulMicros)
            continue;
        changes.scale(id, sums.rooflineShare() / kPaddedShare);
        all.add(sums);
        types.insert(inspection.typeOf(costed.slice));
        ticksByDimension[dimension] += costed.ticks;
    }
    if (!changes.owns(kLeastSaving))
        return {};
    const double worst =
        std::ranges::max_element(ticksByDimension, {}, [](const auto& entry) { return entry.second; })->first;
    return changes.complete({
        .kind = "unaligned_matmul",
        .title = "Matmuls with a dimension that is no multiple of 8 run slowly",
        .evidence =
            fmt::format("They own {} and reach {} of their roofline. The dimension that costs most is {}.",
                        inspection.describeWallTime(changes.wallMicros()), wholePercent(all.rooflineShare()), worst),
        .advice =
            fmt::format("Pad it to {}, as is usual for a vocabulary.", std::ceil(worst / kAlignment) * kAlignment),
        .link = linkToRates(inspection, types),
    });
}

} // namespace opscope
