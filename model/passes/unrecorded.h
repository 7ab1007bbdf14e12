#pragma once

#include "profile/profile.h"

namespace opscope {

/// The pass that fills each rank's `unrecorded`, with a note for each cause: launches that have no kernel, a capture
/// of the host alone, and an exporter that stopped early. The extents must have been measured.
void findUnrecordedTime(Profile& profile);

} // namespace opscope
