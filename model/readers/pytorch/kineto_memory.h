#pragma once

#include "readers/trace/nesting.h"

namespace opscope {

/// Turns the `[memory]` instants into a counter for each device, and charges each to the op around it.
/// `ops` nests the slices that are ops, which must have their `OpId`.
void addKinetoMemory(Events& events, const Nesting& ops);

} // namespace opscope
