#include "compare/noise.h"

#include "query/figures/wall_figures.h"

#include <algorithm>
#include <cmath>

namespace opscope {

void Spread::add(double micros)
{
    const double distance = micros - meanMicros;
    meanMicros += distance / ++sampled;
    sumOfSquares += distance * (micros - meanMicros);
}

double Spread::noiseAgainst(double otherSteps) const
{
    // Student's t would ask for more where steps are few, and with three steps let one 20% slowdown in twelve pass.
    constexpr double kStandardErrors = 2;
    return sampled > 1 ? kStandardErrors * std::sqrt(sumOfSquares / (sampled - 1) * (1 / steps + 1 / otherSteps)) : 0;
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

/// Holds the time that one node has to itself on one rank in one step, or a part of that time.
struct NodeTime {
    StepId step;
    RankId rank;
    NodeId node;
    Ticks ticks = 0;
};

template <class Use>
void forEachOpTime(const MeasuredTree& measured, const Period& period, Use use)
{
    const Profile& profile = measured.index->profile();
    const SlicePlaces places(measured);
    period.forEachSlice([&](SliceId slice, Ticks ticks) {
        if (const NodeId node = places[slice])
            use(NodeTime{profile.slices.step[slice], profile.rankOf(slice), node, ticks});
    });
    // A move stays within one rank's total, so it needs no rank.
    for (const MeasuredTree::MovedTime& move : measured.movedTimes) {
        use(NodeTime{move.step, RankId(0), move.from, -move.ticks});
        use(NodeTime{move.step, RankId(0), move.to, move.ticks});
    }
}

template <class Use>
void forEachWallTime(const MeasuredTree& measured, const Period& period, const Progress& progress, Use use)
{
    const OwnerPlaces places(measured, progress);
    const CriticalPath& path = places.path(progress);
    for (const RankCoverage& rank : coverageOf(measured.index->profile(), period)) {
        const IntervalSet windows = rank.windows();
        for (const RankCoverage::Part& part : rank.parts) {
            progress.check();
            forEachSegmentIn(path, rank.rank, IntervalSet({part.time}), [&](const PathSegment& segment, Ticks) {
                if (const NodeId node = places.of(segment.owner, rank.rank))
                    use(NodeTime{part.step, rank.rank, node, windows.covered(overlapOf(segment.time, part.time))});
            });
        }
    }
}

template <class Use>
void forEachNodeTime(const MeasuredTree& measured, const Period& period, Timing timing, const Progress& progress,
                     Use use)
{
    if (timing == Timing::OpTime)
        forEachOpTime(measured, period, use);
    else
        forEachWallTime(measured, period, progress, use);
}

} // namespace

Column<NodeId, Spread> spreadOverSteps(const MeasuredTree& measured, const Period& mean, Timing timing,
                                       const Progress& progress)
{
    constexpr std::size_t kFewestSampled = 32;
    constexpr std::size_t kMostCells = 4'000'000;
    const Profile& profile = measured.index->profile();
    const ViewTree& tree = *measured.tree;
    const std::size_t mostSampled = std::max(kFewestSampled, kMostCells / tree.nodes.size());
    const std::vector<StepId> steps = comparableSteps(profile.steps, mean);
    const std::size_t stride = (steps.size() + mostSampled - 1) / mostSampled;

    // Each sampled step has a cell for each node. A few steps at a time are filled, so that a large tree fits.
    const std::size_t stepsAtOnce = std::max<std::size_t>(kMostCells / tree.nodes.size(), 1);
    Column<NodeId, Spread> spreads(tree.nodes.size(), {static_cast<double>(mean.stepCount())});
    for (std::size_t position = 0; position < steps.size();) {
        progress.check();
        Column<StepId, Column<NodeId, Ticks>> totalsOfStep(profile.steps.size());
        for (std::size_t count = 0; count < stepsAtOnce && position < steps.size(); ++count, position += stride)
            totalsOfStep[steps[position]].resize(tree.nodes.size());
        Column<RankId, bool> isCounted(profile.ranks.size());
        forEachNodeTime(measured, mean, timing, progress, [&](const NodeTime& time) {
            isCounted[time.rank] = true;
            if (time.step && !totalsOfStep[time.step].empty())
                totalsOfStep[time.step][time.node] += time.ticks;
        });
        // Op time is a sum over the ranks, and wall time a mean.
        const auto divisor = static_cast<double>(timing == Timing::WallTime ? std::ranges::count(isCounted, true) : 1);
        for (Column<NodeId, Ticks>& totals : totalsOfStep) {
            if (totals.empty())
                continue;
            // A node comes after its parent, so going backwards completes each total before it is passed up.
            for (NodeId node(tree.nodes.size() - 1); node != ViewTree::root(); --node.index)
                totals[tree.nodes[node].parent] += totals[node];
            for (const NodeId node : tree.nodes.ids())
                spreads[node].add(profile.micros(totals[node]) / std::max(divisor, 1.0));
        }
    }
    return spreads;
}

Spread spreadOfSlowestRank(const MeasuredTree& measured, const Period& period, Timing timing, const Progress& progress)
{
    const Profile& profile = measured.index->profile();
    // Work outside the steps, and all work of a period that is no mean, goes after the last step.
    const StepId noStep(profile.steps.size());
    const bool isPerStep = period.choice().isMean() && !profile.steps.empty();
    Column<StepId, Column<RankId, Ticks>> ticksOfStep(profile.steps.size() + 1);
    forEachNodeTime(measured, period, timing, progress, [&](const NodeTime& time) {
        ticksOfStep[isPerStep && time.step ? time.step : noStep].grownTo(time.rank) += time.ticks;
    });

    Spread spread;
    for (const StepId step : ticksOfStep.ids()) {
        if (!ticksOfStep[step].empty() && (step != noStep) == isPerStep)
            spread.add(profile.micros(std::ranges::max(ticksOfStep[step])));
    }
    spread.steps = spread.sampled;
    return spread;
}

} // namespace opscope
