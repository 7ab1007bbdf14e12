#pragma once

#include "readers/trace/events.h"

namespace opscope {

/// Turns the allocators' events into counters, and charges each to the op that it names among those from `firstOp` on.
void addXSpaceMemory(Events& events, OpId firstOp);

} // namespace opscope
