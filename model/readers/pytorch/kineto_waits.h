#pragma once

#include "readers/trace/events.h"

namespace opscope {

/// Adds what the `cuda_sync` events say about waits to the profile. The lanes must have their devices, and `relations`
/// its roles and launch calls.
void addKinetoWaits(Events& events, const SliceRelations& relations);

} // namespace opscope
