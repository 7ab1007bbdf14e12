#pragma once

#include "profile/profile.h"

namespace opscope {

struct StepTime {
    StepId id;
    std::int64_t number = 0;
    StepKind kind = StepKind::Plain;
    /// The step's wall time, as a mean over the ranks that have the step.
    double wallMicros = 0;
    /// The part of the wall time that the profiler says is its own.
    double profilerMicros = 0;
    bool isSteady = true;
    /// Says whether the step is half as long again as the median of its kind, or a third shorter, and also lies far
    /// outside the usual deviation. Slow steps that recur in a pattern are no outliers.
    bool isOutlier = false;
    /// Says whether the step is an outlier because it is long.
    bool isSlow = false;
};

/// Returns the time of each step in order, without the steps that have no wall time.
std::vector<StepTime> stepTimesOf(const Profile& profile);

struct StepsOfKind {
    StepKind kind = StepKind::Plain;
    std::int64_t count = 0;
    double medianMicros = 0;
    double p99Micros = 0;
};

/// Returns one entry for the prefill steps and one for the decode steps. A kind that has no steps is left out.
std::vector<StepsOfKind> stepsByKind(const std::vector<StepTime>& steps);

/// Returns `prefill` or `decode`, or an empty name for a plain step.
std::string_view nameOf(StepKind kind);

/// Returns the step whose wall time is nearest to the median, or none if there are no steps.
StepId typicalStep(const Profile& profile, bool amongSteady = false);

} // namespace opscope
