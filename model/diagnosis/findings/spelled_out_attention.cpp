#include "diagnosis/findings/kernel_changes.h"

#include <fmt/format.h>

namespace opscope {
namespace {

/// Scaling, masking, casts and dropout may stand between the two matmuls.
constexpr std::uint32_t kMostOpsBetween = 16;
/// A fused kernel is taken to reach this share of the device's peak. Long sequences do better.
constexpr double kFusedShareOfPeak = 0.25;

struct Attention {
    CostedId scores;
    CostedId values;
};

/// Returns the matmul that takes the result of `first` after a softmax over all of it. It is none if the next op with
/// flops is not such a matmul.
CostedId matmulAfterSoftmax(const Inspection& inspection, CostedId first)
{
    const CostIndex& costs = inspection.costs();
    const Slices& slices = inspection.profile.slices;
    const Cost& scores = costs.costOf(costs.slices[first]);
    const auto end =
        static_cast<std::uint32_t>(std::min<std::size_t>(first.index + kMostOpsBetween + 2, costs.slices.size()));
    bool hasSoftmax = false;
    for (const CostedId next : IdRange<CostedId>{first.index + 1, end}) {
        const SliceId slice = costs.slices[next].slice;
        const Cost& cost = costs.costOf(costs.slices[next]);
        if (slices.lane[slice] != slices.lane[costs.slices[first].slice])
            break;
        if (countsFlops(cost.family))
            return hasSoftmax && cost.m == scores.m && cost.k == scores.n ? next : CostedId();
        const bool isForwardSoftmax = inspection.profile.strings[inspection.typeOf(slice)] == "aten::_softmax";
        hasSoftmax = hasSoftmax || (isForwardSoftmax && cost.elements == scores.elements);
    }
    return {};
}

/// Returns the time that the two matmuls would take in a fused kernel, as a factor of their recorded time. It is 1 if
/// the device's peak is unknown.
double fusedFactor(const CostIndex& costs, const Roofs& roofs, const Attention& attention)
{
    CostSums sums = roofs.sumsOf(costs.slices[attention.scores]);
    sums.add(roofs.sumsOf(costs.slices[attention.values]));
    // A fused kernel still reads the keys and the values, which is nearly all the work for a few queries.
    const Cost& scores = costs.costOf(costs.slices[attention.scores]);
    const double keptShareOfBytes = scores.k / (scores.k + std::min(scores.m, scores.n));
    return std::isnan(sums.peakShare()) ? 1 : std::max(sums.peakShare() / kFusedShareOfPeak, keptShareOfBytes);
}

} // namespace

std::vector<Finding> findSpelledOutAttention(const Inspection& inspection)
{
    if (inspection.accelerators.empty())
        return {};
    const CostIndex& costs = inspection.costs();
    const Roofs roofs(inspection.profile, costs, inspection.summary.peaks);
    KernelChanges changes(inspection);
    std::set<StringId> types;
    const Cost* largest = nullptr;
    for (const CostedId first : costs.slices.ids()) {
        const Cost& scores = costs.costOf(costs.slices[first]);
        // Attention has a matrix for each head, where a classifier or a router has just one.
        const bool isBatched = scores.family == OpFamily::Matmul && scores.elements > scores.m * scores.n;
        const CostedId second = isBatched && changes.isOpen(first) ? matmulAfterSoftmax(inspection, first) : CostedId();
        if (!second || !changes.isOpen(second))
            continue;
        const double factor = fusedFactor(costs, roofs, {first, second});
        for (const CostedId op : IdRange<CostedId>{first.index, second.index + 1}) {
            const bool isMatmul = op == first || op == second;
            if (isMatmul || costs.costOf(costs.slices[op]).elements == scores.elements) {
                changes.scale(op, isMatmul ? factor : 0);
                types.insert(inspection.typeOf(costs.slices[op].slice));
            }
        }
        if (largest == nullptr || scores.elements > largest->elements)
            largest = &scores;
    }
    if (!changes.owns(kLeastSaving))
        return {};
    return changes.complete({
        .kind = "unfused_attention",
        .title = "Attention is spelled out as matmul, softmax and matmul",
        .evidence = fmt::format("Its forward pass writes scores of up to {} by {} a head to memory, and owns {}.",
                                largest->m, largest->n, inspection.describeWallTime(changes.wallMicros())),
        .advice = "Call torch.nn.functional.scaled_dot_product_attention, or load the model with "
                  "attn_implementation=\"sdpa\". The saving leaves out the backward pass.",
        .link = linkToRates(inspection, types),
    });
}

} // namespace opscope
