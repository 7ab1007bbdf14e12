#pragma once

#include "query/measured_tree.h"

/// Tells a real change from the variation between steps, by Welch's t-test at 95%, two-sided.
namespace opscope {

/// Says how a time varies from step to step.
struct Spread {
    /// `steps` counts the steps that the mean is taken over, and `sampled` counts those among them that were looked at.
    double steps = 0;
    double sampled = 0;
    double meanMicros = 0;
    double sumOfSquares = 0;

    void add(double micros);
    /// Returns the squared standard error of the mean.
    double squaredError() const { return sampled > 1 ? sumOfSquares / (sampled - 1) / steps : 0; }
};

/// Returns the spread of each node's total time. Where steps times nodes are very many, a sample of evenly spaced steps
/// stands for all. The profile must have a step.
Column<NodeId, Spread> spreadOverSteps(const MeasuredTree& measured, StepChoice mean, const Progress& progress);
/// Returns the largest difference between the two means that chance explains, in microseconds.
double noiseOf(const Spread& a, const Spread& b);

} // namespace opscope
