#pragma once

#include "profile/profile.h"

namespace opscope {

/// Fills each rank's `unrecorded`. Its causes, which notes report, are launches that have no kernel, a capture of the
/// host alone, and an exporter that stopped early. `measureExtents` must have run.
void findUnrecordedTime(Profile& profile);

} // namespace opscope
