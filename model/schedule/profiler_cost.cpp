#include "schedule/profiler_cost.h"

namespace opscope {
namespace {

/// These are the most that recording the start or the end of an event is taken to cost. An op costs more than a call of
/// a function, because its shapes are recorded.
constexpr double kMostMicrosInPython = 2.5;
constexpr double kMostMicrosInOp = 4;
/// No piece is taken to be all the profiler's, and the proportional part takes at most half of what is left.
constexpr double kLeastShareLeft = 0.05;
constexpr double kMostProportionalShare = 0.5;
/// The fit is good enough within this share of the step.
constexpr double kFitTolerance = 0.002;

/// Returns the scenario for a strength from 0 to 2. Up to 1 the cost of each event grows, and then the proportional
/// part.
Scenario scenarioOfStrength(const Profile& profile, const DependencyGraph& graph, double strength)
{
    const double shareOfCost = std::min(strength, 1.0);
    const double proportionalFactor = 1 - kMostProportionalShare * (strength - shareOfCost);
    Scenario scenario(graph);
    for (const PieceId id : graph.pieces.ids()) {
        const Piece& piece = graph.pieces[id];
        if (!graph.resourceOf(id).isThread())
            continue;
        const Activity activity = piece.owner.activity;
        const double costMicros = shareOfCost * (piece.owner.slice ? kMostMicrosInOp : kMostMicrosInPython);
        const bool isWork = activity != Activity::Waiting && activity != Activity::Communication;
        const double factor =
            (1 - costMicros / profile.micros(piece.time.length())) * (isWork ? proportionalFactor : 1);
        scenario.factors[id] = static_cast<float>(std::max(factor, kLeastShareLeft));
    }
    return scenario;
}

} // namespace

Scenario withoutProfilersCost(const ProfileIndex& index, const Coverage& coverage, double unprofiledMicros,
                              const Progress& progress)
{
    constexpr int kMostHalvings = 16;
    const DependencyGraph& graph = dependenciesOf(index, progress);
    const auto scenarioAt = [&](double strength) { return scenarioOfStrength(index.profile(), graph, strength); };
    const auto microsAt = [&](double strength) {
        return Replay(index, coverage, scenarioAt(strength), progress).microsPerStep();
    };

    // Where an accelerator bounds the step, no strength may reach the true step. The weakest that comes as near will
    // do.
    const double tolerance = kFitTolerance * unprofiledMicros;
    const double wantedMicros = std::max(unprofiledMicros, microsAt(2) + 2 * tolerance);
    double weak = 0;
    double strong = 2;
    double strength = 0;
    for (int halving = 0; halving < kMostHalvings; ++halving) {
        const double excess = microsAt(strength) - wantedMicros;
        if (excess <= tolerance && (excess >= -tolerance || strength == 0))
            break;
        (excess > 0 ? weak : strong) = strength;
        strength = (weak + strong) / 2;
    }
    return scenarioAt(strength);
}

} // namespace opscope
