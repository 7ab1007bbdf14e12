#include "costs/attention_formulas.h"

#include <algorithm>

namespace opscope {
namespace {

/// Returns the sum of `min(i, keys)` over all whole numbers `i` from 0 up to, but not including, `end`.
double sumOfCappedCounts(double end, double keys)
{
    const double rising = std::clamp(end, 0.0, keys);
    return rising * (rising - 1) / 2 + std::max(end - keys, 0.0) * keys;
}

/// Returns how many pairs of a query and a key there are in which the key lies at most `offset` places after the query.
/// The last query has the place of the last key.
double pairsUpTo(double offset, double queries, double keys)
{
    const double seenByFirst = keys - queries + offset + 1;
    return sumOfCappedCounts(seenByFirst + queries, keys) - sumOfCappedCounts(seenByFirst, keys);
}

/// Returns how many pairs of a query and a key one head scores.
double scoredPairs(const Call& call, const AttentionArguments& arguments, double queries, double keys)
{
    const double causal = call.number(arguments.causal);
    const auto isGiven = [&](std::optional<std::uint32_t> position) {
        return position && call.tensor(*position).isGiven;
    };
    if (std::isnan(causal + queries + keys) || std::ranges::any_of(arguments.lengths, isGiven))
        return NAN;

    // A side of the window is open if it is negative or not given.
    double before = arguments.windowSides ? call.number(*arguments.windowSides) : NAN;
    const double after = arguments.windowSides ? call.number(*arguments.windowSides + 1) : NAN;
    if (arguments.windowSize)
        before = call.number(*arguments.windowSize) - 1;
    const bool isBoundedBefore = before >= 0 && before < keys;
    const bool isBoundedAfter = causal == 0 && after >= 0 && after < queries;
    if (isBoundedBefore || isBoundedAfter) {
        const double last = causal != 0 ? 0 : (isBoundedAfter ? after : queries);
        return pairsUpTo(last, queries, keys) - (isBoundedBefore ? pairsUpTo(-before - 1, queries, keys) : 0);
    }
    // With unequal lengths the mask's shape differs among kernels, so all pairs count.
    return causal != 0 && queries == keys ? queries * keys / 2 : queries * keys;
}

} // namespace

Cost attentionCost(const Call& call, const AttentionArguments& arguments)
{
    constexpr int kRank = 4;
    const std::uint32_t first = arguments.isBackward ? 1 : 0;
    const Tensor q = call.tensor(first);
    const Tensor k = call.tensor(first + 1);
    const Tensor v = call.tensor(first + 2);
    if (arguments.pages && call.tensor(*arguments.pages).isGiven)
        return {.arithmetic = q.arithmetic()};
    const double queries = q.size(arguments.tokenAxis);
    const double heads = q.rank() == kRank && k.rank() == kRank ? q.elements() / q.size(-1) / queries : NAN;
    const double scores = heads * scoredPairs(call, arguments, queries, k.size(arguments.tokenAxis));
    const double inputBytes = q.bytes() + k.bytes() + v.bytes();
    if (arguments.isBackward) {
        // No fused kernel keeps the scores, so the backward pass computes them again.
        return {.flops = 2 * scores * (3 * q.size(-1) + 2 * v.size(-1)),
                .bytes = call.tensor(0).bytes() + 2 * inputBytes,
                .arithmetic = q.arithmetic()};
    }
    // Quantized attention gives its result in half precision.
    const double resultElementBytes = std::max(q.bytesPerElement(), 2.0);
    return {.flops = 2 * scores * (q.size(-1) + v.size(-1)),
            .bytes = inputBytes + q.elements() / q.size(-1) * v.size(-1) * resultElementBytes,
            .arithmetic = q.arithmetic()};
}

} // namespace opscope
