#pragma once

#include "profile/profile.h"

namespace opscope {

struct StepTime {
    StepId id;
    std::int64_t number = 0;
    StepKind kind = StepKind::Plain;
    /// The mean over the ranks that have the step.
    double wallMicros = 0;
    /// It is half as long again as the median of its kind, or a third shorter, and far outside the usual deviation.
    bool isOutlier = false;
    /// It is an outlier by being long.
    bool isSlow = false;
};

/// In order, without the steps that have no wall time.
std::vector<StepTime> stepTimesOf(const Profile& profile);

struct StepsOfKind {
    StepKind kind = StepKind::Plain;
    std::int64_t count = 0;
    double medianMicros = 0;
    double p99Micros = 0;
};

/// For prefill and for decode, as far as there are such steps.
std::vector<StepsOfKind> stepsByKind(const std::vector<StepTime>& steps);

/// `prefill` or `decode`; empty for a plain step.
std::string_view nameOf(StepKind kind);

/// Returns the step whose wall time is nearest to the median, or none if there are no steps.
StepId typicalStep(const Profile& profile);

} // namespace opscope
