#pragma once

#include "query/measured_tree.h"

/// Tells a real change from the variation between steps, by Welch's t-test at 95%, two-sided.
namespace opscope {

/// How a time varies from step to step.
struct Spread {
    /// Those that the mean is taken over, and those among them that were looked at.
    double steps = 0;
    double sampled = 0;
    double meanMicros = 0;
    double sumOfSquares = 0;

    void add(double micros);
    /// The squared standard error of the mean.
    double squaredError() const { return sampled > 1 ? sumOfSquares / (sampled - 1) / steps : 0; }
};

/// The spread of each node's total time. Where steps times nodes are very many, evenly spaced steps stand for all.
Column<NodeId, Spread> spreadOverSteps(const MeasuredTree& measured, const Progress& progress);
/// The largest difference of the two means that chance explains.
double noiseOf(const Spread& a, const Spread& b);

} // namespace opscope
