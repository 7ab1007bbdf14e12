#include "compare/noise.h"

#include "base/statistics.h"

#include <algorithm>
#include <cmath>

namespace opscope {

void Spread::add(double micros)
{
    const double distance = micros - meanMicros;
    meanMicros += distance / ++sampled;
    sumOfSquares += distance * (micros - meanMicros);
}

namespace {

/// Returns the steps whose totals can be set against each other. A step that only some of the ranks recorded has a
/// smaller total, which is no noise.
std::vector<StepId> comparableSteps(const StepTable& steps, const Period& period)
{
    Column<StepId, std::size_t> rankCounts(steps.size());
    for (const std::vector<RankStep>& ofRank : steps.byRank) {
        for (const RankStep& step : ofRank)
            ++rankCounts[step.step];
    }
    const std::size_t mostRanks = std::ranges::max(rankCounts);
    std::vector<StepId> all;
    std::vector<StepId> whole;
    for (const StepId step : steps.ids()) {
        if (!period.holds(step))
            continue;
        all.push_back(step);
        if (rankCounts[step] == mostRanks)
            whole.push_back(step);
    }
    return steps.byRank.size() > 1 && whole.size() > 1 ? whole : all;
}

} // namespace

Column<NodeId, Spread> spreadOverSteps(const MeasuredTree& measured, StepChoice mean, const Progress& progress)
{
    constexpr std::size_t kFewestSampled = 32;
    constexpr std::size_t kMostVisits = 10'000'000;
    const Profile& profile = measured.index->profile();
    const Slices& slices = profile.slices;
    const ViewTree& tree = *measured.tree;
    const std::size_t mostSampled = std::max(kFewestSampled, kMostVisits / (tree.nodes.size() + profile.ops.size()));
    const Period period(profile, mean);
    const std::vector<StepId> steps = comparableSteps(profile.steps, period);
    const std::size_t stride = (steps.size() + mostSampled - 1) / mostSampled;
    const SlicePlaces places(measured);
    const Groups<StepId, SliceId> slicesOf(profile.steps.size(), [&](auto add) {
        for (const SliceId slice : slices.ids()) {
            if (slices.isSummed(slice) && slices.step[slice] && places[slice])
                add(slices.step[slice], slice);
        }
    });

    const Groups<StepId, MeasuredTree::MovedTime> movesOf(profile.steps.size(), [&](auto add) {
        for (const MeasuredTree::MovedTime& move : measured.movedTimes) {
            if (move.step)
                add(move.step, move);
        }
    });

    Column<NodeId, Spread> spreads(tree.nodes.size(), {static_cast<double>(period.stepCount())});
    Column<NodeId, Ticks> totals;
    for (std::size_t position = 0; position < steps.size(); position += stride) {
        progress.check();
        totals.assign(tree.nodes.size(), 0);
        for (const SliceId slice : slicesOf[steps[position]])
            totals[places[slice]] += period.timeOf(slice).value_or(0);
        for (const MeasuredTree::MovedTime& move : movesOf[steps[position]]) {
            totals[move.from] -= move.ticks;
            totals[move.to] += move.ticks;
        }
        // A node comes after its parent, so going backwards completes each total before it is passed up.
        for (NodeId node(tree.nodes.size() - 1); node != ViewTree::root(); --node.index)
            totals[tree.nodes[node].parent] += totals[node];
        for (const NodeId node : tree.nodes.ids())
            spreads[node].add(profile.micros(totals[node]));
    }
    return spreads;
}

double noiseOf(const Spread& a, const Spread& b)
{
    const double squaredError = a.squaredError() + b.squaredError();
    if (squaredError == 0)
        return 0;
    const auto term = [](const Spread& side) {
        return side.sampled > 1 ? std::pow(side.squaredError(), 2) / (side.sampled - 1) : 0;
    };
    constexpr double kTwoSided95 = 0.975;
    return criticalT(squaredError * squaredError / (term(a) + term(b)), kTwoSided95) * std::sqrt(squaredError);
}

} // namespace opscope
