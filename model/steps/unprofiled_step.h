#pragma once

#include "profile/profile.h"

/// `opscope record` times some runs of steps with the profiler off. Those give the *true step*.
namespace opscope {

/// Returns the mean step of each run, as a mean over the ranks. It is empty unless every rank has timed some steps.
std::vector<double> unprofiledRunMicros(const Profile& profile);

/// Returns the true step, which is the median of the runs. One pause of the machine does not move that, whereas a stall
/// that every run has is part of it.
std::optional<double> unprofiledStepMicros(const Profile& profile);

} // namespace opscope
