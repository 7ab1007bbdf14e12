#pragma once

#include "readers/trace/events.h"

namespace opscope {

/// Turns the allocators' events into counters, and charges each event to the op that it names. Only the ops from
/// `firstOp` on are considered.
void addXSpaceMemory(Events& events, OpId firstOp);

} // namespace opscope
