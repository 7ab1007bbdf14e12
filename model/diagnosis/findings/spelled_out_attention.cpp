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
CostedId matmulAfterSoftmax(const PlanSoFar& inspection, CostedId first)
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

/// Collects the ops of attention that a fused kernel would replace.
class AttentionOps {
public:
    explicit AttentionOps(const PlanSoFar& inspection)
        : changes(inspection), m_inspection(inspection), m_costs(inspection.costs()),
          m_roofs(inspection.profile, m_costs, inspection.summary.peaks)
    {
        for (const CostedId id : m_costs.slices.ids())
            addForward(id);
        for (const CostedId id : m_factorOfSize.empty() ? IdRange<CostedId>() : m_costs.slices.ids())
            addBackward(id);
    }

    KernelChanges changes;
    std::set<StringId> types;
    const Cost* largest = nullptr;

private:
    const Cost& costOf(CostedId id) const { return m_costs.costOf(m_costs.slices[id]); }

    /// Scales the op if it is a matmul, and removes it if it works on the scores.
    void replace(CostedId op, double scoreCount, double matmulFactor)
    {
        const bool isMatmul = costOf(op).family == OpFamily::Matmul;
        if (!isMatmul && costOf(op).elements != scoreCount)
            return;
        changes.scale(op, isMatmul ? matmulFactor : 0);
        if (const SliceId kernel = m_costs.slices[op].mainKernel; kernel && !isMatmul)
            changes.dropLaunchOf(kernel);
        types.insert(m_inspection.typeOf(m_costs.slices[op].slice));
    }

    void addForward(CostedId first)
    {
        const Cost& scores = costOf(first);
        // Attention has a matrix for each head, where a classifier or a router has just one.
        const bool isBatched = scores.family == OpFamily::Matmul && scores.elements > scores.m * scores.n;
        const CostedId second =
            isBatched && changes.isOpen(first) ? matmulAfterSoftmax(m_inspection, first) : CostedId();
        if (!second || !changes.isOpen(second))
            return;
        const double factor = m_factorOfSize[scores.elements] = fusedFactor(m_costs, m_roofs, {first, second});
        for (const CostedId op : IdRange<CostedId>{first.index, second.index + 1})
            replace(op, scores.elements, factor);
        if (largest == nullptr || scores.elements > largest->elements)
            largest = &scores;
    }

    /// Adds the backward pass around a softmax's gradient, which has two matmuls on either side.
    void addBackward(CostedId softmax)
    {
        // A fused backward pass computes the scores again, and so does five matmuls in place of four.
        constexpr double kRecomputing = 1.25;
        const auto forward = costOf(softmax).family == OpFamily::Softmax && costOf(softmax).elements > 0
                                 ? m_factorOfSize.find(costOf(softmax).elements)
                                 : m_factorOfSize.end();
        if (forward == m_factorOfSize.end() ||
            m_inspection.profile.strings[m_inspection.typeOf(m_costs.slices[softmax].slice)] !=
                "aten::_softmax_backward_data")
            return;
        const auto [scoreCount, factor] = *forward;
        replace(softmax, scoreCount, 1);
        for (const int direction : {-1, 1}) {
            std::int64_t position = softmax.index;
            for (std::uint32_t opCount = 0, matmulCount = 0; opCount < kMostOpsBetween && matmulCount < 2; ++opCount) {
                position += direction;
                if (position < 0 || position >= std::ssize(m_costs.slices))
                    break;
                const CostedId op(static_cast<std::size_t>(position));
                const Cost& cost = costOf(op);
                const bool touchesScores = cost.elements == scoreCount || cost.elements / cost.n * cost.k == scoreCount;
                if (countsFlops(cost.family) && !touchesScores)
                    break;
                matmulCount += countsFlops(cost.family) ? 1 : 0;
                replace(op, scoreCount, kRecomputing * factor);
            }
        }
    }

    const PlanSoFar& m_inspection;
    const CostIndex& m_costs;
    Roofs m_roofs;
    /// Holds the factor of the forward matmuls, by the number of scores.
    std::map<double, double> m_factorOfSize;
};

} // namespace

std::vector<Finding> findSpelledOutAttention(const PlanSoFar& inspection)
{
    if (inspection.accelerators.empty())
        return {};
    const AttentionOps ops(inspection);
    if (!ops.changes.owns(kLeastSaving))
        return {};
    return ops.changes.complete({
        .kind = "unfused_attention",
        .title = "Attention is spelled out as matmul, softmax and matmul",
        .evidence = fmt::format("It writes scores of up to {} by {} a head to memory, and owns {}.", ops.largest->m,
                                ops.largest->n, inspection.describeWallTime(ops.changes.wallMicros())),
        .advice = "Call torch.nn.functional.scaled_dot_product_attention, or load the model with "
                  "attn_implementation=\"sdpa\". The saving assumes a fused kernel at a quarter of the peak.",
        .link = linkToRates(inspection, ops.types),
        .remedy = {.guessesKernels = true},
    });
}

} // namespace opscope
