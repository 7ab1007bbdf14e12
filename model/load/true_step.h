#pragma once

#include "base/progress.h"
#include "profile/profile.h"

#include <memory>

namespace opscope {

/// Returns the profile with the profiler's cost taken out of the host's times, if it states the true step and is not
/// corrected yet. Any other profile is returned as it is.
std::shared_ptr<const Profile> correctedToTrueStep(Profile profile, const Progress& progress);

} // namespace opscope
