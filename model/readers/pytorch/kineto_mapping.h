#pragma once

#include "readers/trace/events.h"

namespace opscope {

/// Other producers call a category `kernel` or `operator` too. Such slices count only if they have one of Kineto's
/// arguments, or if no slice has a category that is foreign to it.
bool isKineto(Events& events);
/// Gives meaning to the sorted events of a trace from Kineto, which is PyTorch's profiler.
void mapKineto(Events& events);

} // namespace opscope
