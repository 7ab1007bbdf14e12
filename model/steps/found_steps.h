#pragma once

#include "profile/profile.h"

namespace opscope {

/// How the occurrences of a marker divide a recording into steps.
enum class StepShape : std::uint8_t {
    /// Each is a step.
    Around,
    /// Each starts a step, which lasts until the next does.
    Opening,
    /// The same, except that a long pause before the next is a server waiting for requests, and part of no step.
    Serving,
    /// Each ends a step, as an optimizer's does.
    Closing,
};

/// For each rank, the runs that mark its steps, by start. None lies inside another.
using StepMarkers = Column<RankId, std::vector<SliceId>>;

/// Of `matches`, keeps for each rank the outermost ones on the thread where they take the most time.
StepMarkers outermostOnOneThread(const Profile& profile, const std::vector<SliceId>& matches);

/// Replaces the profile's steps by those that the markers give. The backlogs must be known, and `completeSteps` must
/// run afterwards.
void replaceSteps(Profile& profile, const StepMarkers& markers, StepShape shape, StepSource source);

/// The pass that tells a server's prefill steps from its decode steps, however the steps were found.
void findStepKinds(Profile& profile);

} // namespace opscope
