#pragma once

/// Sets the order of the passes, which turn what readers saw into what every view relies on.
#include "base/progress.h"
#include "profile/builder.h"

namespace opscope {

/// Runs the passes that need all files of a recording, whatever their format. Throws `FileError` and `Cancelled`.
std::shared_ptr<const Profile> completeProfile(Draft draft, Progress& progress);

/// Runs the passes that depend on the steps, which `completeProfile` runs last. Whoever replaces a profile's steps must
/// call this again. Throws `Cancelled`.
void completeSteps(Profile& profile, const Progress& progress);

} // namespace opscope
