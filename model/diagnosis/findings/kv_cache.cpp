#include "diagnosis/findings/culprits.h"
#include "diagnosis/findings/spans.h"

#include <fmt/format.h>

#include <cmath>

namespace opscope {
namespace {

/// Holds, for each matmul with weights, how many rows it has more than in the pass before. That is the batch size. It
/// is 0 for the first pass of a sequence, and NaN for all other ops.
using RowsAdded = Column<CostedId, double>;

/// Marks the matmuls whose rows grow evenly, among those of one shape of weights in order of time.
void markGrowth(const CostIndex& costs, const std::vector<CostedId>& matmuls, RowsAdded& rowsAdded)
{
    constexpr std::size_t kFewestPasses = 4;
    // Rows that grow by a large part of themselves are a sweep over batch sizes or lengths.
    constexpr double kFewestTokens = 10;
    const auto rowsAt = [&](std::size_t position) { return costs.costOf(costs.slices[matmuls[position]]).m; };
    std::vector<std::size_t> passStarts;
    for (std::size_t position = 0; position < matmuls.size(); ++position) {
        if (position == 0 || rowsAt(position) != rowsAt(position - 1))
            passStarts.push_back(position);
    }
    const std::size_t passCount = passStarts.size();
    passStarts.push_back(matmuls.size());
    const auto growthInto = [&](std::size_t pass) { return rowsAt(passStarts[pass]) - rowsAt(passStarts[pass - 1]); };
    for (std::size_t first = 0, end = 2; first + 1 < passCount; first = end - 1, end = first + 2) {
        const double added = growthInto(first + 1);
        while (end < passCount && growthInto(end) == added)
            ++end;
        if (added <= 0 || end - first < kFewestPasses || rowsAt(passStarts[end - 1]) < kFewestTokens * added ||
            std::fmod(rowsAt(passStarts[first]), added) != 0)
            continue;
        for (std::size_t position = passStarts[first]; position < passStarts[end]; ++position)
            rowsAdded[matmuls[position]] = position < passStarts[first + 1] ? 0 : added;
    }
}

RowsAdded findGrowth(const Inspection& inspection)
{
    const CostIndex& costs = inspection.costs();
    const Profile& profile = inspection.profile;
    std::map<std::tuple<LaneId, double, double>, std::vector<CostedId>> byWeights;
    for (const CostedId id : costs.slices.ids()) {
        const Cost& cost = costs.costOf(costs.slices[id]);
        // A training run may lengthen its sequences too, but then it has gradients.
        if (cost.family == OpFamily::Matmul && profile.ops[profile.slices.op[costs.slices[id].slice]].gradient)
            return {};
        if (cost.family == OpFamily::Matmul && cost.m > 0 && cost.elements == cost.m * cost.n)
            byWeights[{profile.slices.lane[costs.slices[id].slice], cost.n, cost.k}].push_back(id);
    }
    RowsAdded rowsAdded(costs.slices.size(), NAN);
    for (const auto& [weights, matmuls] : byWeights)
        markGrowth(costs, matmuls, rowsAdded);
    return rowsAdded;
}

/// Collects how long the ops of the later passes would take if they worked on the new token alone.
class CachedPasses {
public:
    explicit CachedPasses(const Inspection& inspection)
        : factors(inspection.profile.slices.size(), 1), m_profile(inspection.profile), m_costs(inspection.costs())
    {
    }

    void shorten(CostedId id, double rowsAdded, double rows)
    {
        // With fewer rows than these, a matmul takes as long as reading its weights does.
        constexpr double kFewestRowsOnGpu = 256;
        constexpr double kFewestRowsOnCpu = 16;
        constexpr double kShortestMicros = 3;
        const CostedSlice& costed = m_costs.slices[id];
        const Cost& cost = m_costs.costOf(costed);
        // The last layer may work on the last token already.
        if (cost.family == OpFamily::Matmul && cost.elements == rowsAdded * cost.n)
            return;
        const double fewestRows = costed.mainKernel ? kFewestRowsOnGpu : kFewestRowsOnCpu;
        const double rowsLeft = cost.m == rows ? std::max(rowsAdded, fewestRows) : rowsAdded;
        const auto factor = static_cast<float>(
            std::min(std::max(rowsLeft / rows, kShortestMicros / m_profile.micros(costed.ticks)), 1.0));
        for (const CostIndex::KernelShare& share : m_costs.kernels[id]) {
            factors[share.kernel] = factor;
            kernels.push_back(share.kernel);
        }
        if (costed.mainKernel)
            return;
        factors[costed.slice] = factor;
        for (const SliceId inner : slicesInside(m_profile, costed.slice))
            factors[inner] = factor;
    }

    Column<SliceId, float> factors;
    std::vector<SliceId> kernels;

private:
    const Profile& m_profile;
    const CostIndex& m_costs;
};

} // namespace

/// Finds a generation loop that runs the model on the whole sequence for each token.
std::vector<Finding> findMissingKvCache(const Inspection& inspection)
{
    if (!inspection.program.hasShapes)
        return {};
    const CostIndex& costs = inspection.costs();
    const RowsAdded rowsAdded = findGrowth(inspection);
    if (std::ranges::none_of(rowsAdded, [](double added) { return added > 0; }))
        return {};

    CachedPasses passes(inspection);
    std::set<StringId> types;
    CostedId first;
    CostedId previous;
    double mostRows = 0;
    for (const CostedId id : rowsAdded.ids()) {
        if (rowsAdded[id] == 0)
            previous = {};
        if (!(rowsAdded[id] > 0))
            continue;
        // The ops since the last such matmul work on the whole sequence too.
        const double rows = costs.costOf(costs.slices[id]).m;
        for (const CostedId op : IdRange<CostedId>{previous ? previous.index + 1 : id.index, id.index + 1})
            passes.shorten(op, rowsAdded[id], rows);
        types.insert(inspection.typeOf(costs.slices[id].slice));
        mostRows = std::max(mostRows, rows);
        first = first ? first : id;
        previous = id;
    }

    Scenario cached = inspection.unchanged();
    for (const PieceId piece : inspection.graph.pieces.ids()) {
        if (const SliceId slice = inspection.ownerOf(piece).slice)
            cached.factors[piece] = passes.factors[slice];
    }
    Remedy remedy = remedyOf(std::move(cached));
    remedy.guessesKernels = !passes.kernels.empty();
    remedy.claimedKernels = std::move(passes.kernels);
    const PieceTest isShortened = [&](PieceId piece) { return remedy.scenario->factors[piece] < 1; };
    return {{
        .kind = "no_kv_cache",
        .title = "Each new token runs the model on the whole sequence again",
        .evidence =
            fmt::format("The rows of the same matmuls grow by {} from token to token, up to {}. That work owns {}.",
                        rowsAdded[first], mostRows, inspection.describeWallTime(inspection.wallMicrosOf(isShortened))),
        .advice = "Keep the keys and values of earlier tokens, and pass only the new token: use_cache=True in "
                  "transformers.",
        .place = placeOf(inspection, isShortened),
        .link = inspection.linkToTypes(types).with([](Options& options) { options.groupBy = Grouping::Shape; }),
        .remedy = remedy,
    }};
}

} // namespace opscope
