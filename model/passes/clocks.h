#pragma once

#include "profile/builder.h"

namespace opscope {

/// Rewrites every time in `profile` from its device's clock to one clock, which has the finest tick of any device and
/// counts from the first slice. A device more than a day away from the host is moved to the host's start, with a note.
/// The slices must be sorted, and each lane must have its range of them.
void alignClocks(Profile& profile, const Column<DeviceId, Clock>& clocks);

} // namespace opscope
