#pragma once

#include "profile/profile.h"

namespace opscope {

/// Says how the occurrences of a marker divide a recording into steps.
enum class StepShape : std::uint8_t {
    /// Each occurrence is a whole step.
    Around,
    /// Each occurrence is the main part of a step. What the loop does between two, such as loading, leads up to the
    /// next.
    Preceded,
    /// Each occurrence starts a step, which lasts until the next one starts.
    Opening,
    /// Each occurrence starts a step, as with `Opening`. But a long pause before the next one is a server waiting for
    /// requests, and is part of no step.
    Serving,
    /// Each occurrence ends a step, as a call of the optimizer does.
    Closing,
};

/// Holds, for each rank, the slices that mark its steps, sorted by start. None of them lies inside another.
using StepMarkers = Column<RankId, std::vector<SliceId>>;

/// Returns, for each rank, the outermost of `matches` on the thread where they take the most time.
StepMarkers outermostOnOneThread(const Profile& profile, const std::vector<SliceId>& matches);

/// Replaces the profile's steps by those that the markers give. The backlogs must be known, and `completeSteps` must
/// run afterwards.
void replaceSteps(Profile& profile, const StepMarkers& markers, StepShape shape, StepSource source);

/// Tells a server's prefill steps from its decode steps. This pass works however the steps were found.
void findStepKinds(Profile& profile);

} // namespace opscope
