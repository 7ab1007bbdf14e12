#pragma once

#include "profile/builder.h"

namespace opscope {

/// Rewrites every time in `profile` from its device's clock to one clock: the finest tick of any device, counted
/// from the first run. A device more than a day away from the host is moved to the host's start, with a note.
/// Runs must be sorted and lanes must know their runs.
void alignClocks(Profile& profile, const Column<DeviceId, Clock>& clocks);

} // namespace opscope
