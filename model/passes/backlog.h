#pragma once

#include "profile/profile.h"

namespace opscope {

/// Finds how long each rank's accelerators worked on what was launched before the recording, and takes that work out of
/// the steps. The clocks must be aligned.
void findBacklogs(Profile& profile);

} // namespace opscope
