#pragma once

#include "readers/pytorch/kineto_gpus.h"
#include "readers/trace/events.h"

namespace opscope {

/// Turns the `[memory]` instants into a counter for each device, and charges each instant to the op around it. The
/// host's slices must have their ops.
void addKinetoMemory(Events& events, const SliceRelations& relations, KinetoGpus& gpus);

} // namespace opscope
