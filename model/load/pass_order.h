#pragma once

/// The order of the passes, which turn what readers saw into what every view relies on.
#include "base/progress.h"
#include "profile/builder.h"

namespace opscope {

/// Runs the passes that need all files of a recording, whatever their format. Throws `FileError` and `Cancelled`.
std::shared_ptr<const Profile> completeProfile(Draft draft, Progress& progress);

/// Runs the last of those passes, which depend on the steps. Whoever replaces a profile's steps calls it again. Throws
/// `Cancelled`.
void completeSteps(Profile& profile, const Progress& progress);

} // namespace opscope
