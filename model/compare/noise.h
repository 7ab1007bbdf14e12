#pragma once

#include "query/measured_tree.h"

/// Tells a real change from the variation between steps. The variation is the baseline's alone, since a slowdown of
/// some steps would otherwise widen the noise that it is tested against.
namespace opscope {

/// Says how a time varies from step to step.
struct Spread {
    /// `steps` counts the steps that the mean is taken over, and `sampled` counts those among them that were looked at.
    double steps = 0;
    double sampled = 0;
    double meanMicros = 0;
    double sumOfSquares = 0;

    void add(double micros);
    /// Returns the most by which chance makes a mean over `otherSteps` steps differ from this one, in microseconds.
    /// That is two standard errors of the difference.
    double noiseAgainst(double otherSteps) const;
};

enum class Timing : std::uint8_t { OpTime, WallTime };

/// Returns the spread of each node's total time over the steps of a mean. Where steps times nodes are very many, a
/// sample of evenly spaced steps stands for all.
Column<NodeId, Spread> spreadOverSteps(const MeasuredTree& measured, const Period& mean, Timing timing,
                                       const Progress& progress);

/// Returns the spread of the job's time, which in each step is that of the slowest rank. A period that is no mean over
/// steps counts as one step.
Spread spreadOfSlowestRank(const MeasuredTree& measured, const Period& period, Timing timing, const Progress& progress);

} // namespace opscope
