#include "analysis/noise.h"

#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <cmath>

namespace opscope {
namespace {

/// The 97.5th percentile of Student's t. Every node of a comparison asks, so it is found to six digits only.
double criticalT(double freedom)
{
    using namespace boost::math::policies;
    using Distribution = boost::math::students_t_distribution<double, policy<digits10<6>, promote_double<false>>>;
    return quantile(Distribution(std::max(freedom, 1.0)), 0.975);
}

} // namespace

void Spread::add(double micros)
{
    const double distance = micros - meanMicros;
    meanMicros += distance / ++steps;
    sumOfSquares += distance * (micros - meanMicros);
}

Column<NodeId, Spread> spreadOverSteps(const MeasuredTree& measured)
{
    constexpr std::size_t kMostSteps = 32;
    const Profile& profile = measured.index->profile();
    const ViewTree& tree = *measured.tree;
    const std::size_t stride = (profile.steps.size() + kMostSteps - 1) / kMostSteps;
    std::vector<Column<OpId, Ticks>> times((profile.steps.size() + stride - 1) / stride,
                                           Column<OpId, Ticks>(profile.ops.size()));
    for (const RunId run : profile.runs.ids()) {
        const StepId step = profile.runs.step[run];
        if (profile.runs.isSummed(run) && step && step.index % stride == 0)
            times[step.index / stride][profile.runs.op[run]] += profile.runs.self[run];
    }
    Column<NodeId, Spread> spreads(tree.nodes.size());
    Column<NodeId, Ticks> totals;
    for (const Column<OpId, Ticks>& ofStep : times) {
        totals.assign(tree.nodes.size(), 0);
        for (NodeId node(tree.nodes.size() - 1); node; --node.index) {
            for (const OpId op : tree.membersOf(node))
                totals[node] += measured.accounting->counts(op) ? ofStep[op] : 0;
            spreads[node].add(profile.micros(totals[node]));
            if (const NodeId parent = tree.nodes[node].parent; parent && sumsChildren(parent, measured.view))
                totals[parent] += totals[node];
        }
    }
    return spreads;
}

double noiseOf(const Spread& a, const Spread& b)
{
    const double squaredError = a.squaredError() + b.squaredError();
    if (squaredError == 0)
        return 0;
    const auto term = [](const Spread& side) {
        return side.steps > 1 ? std::pow(side.squaredError(), 2) / (side.steps - 1) : 0;
    };
    return criticalT(squaredError * squaredError / (term(a) + term(b))) * std::sqrt(squaredError);
}

} // namespace opscope
