#pragma once

#include "readers/trace/events.h"

namespace opscope {

/// Gives meaning to the sorted events of a trace from Kineto, which is PyTorch's profiler.
void mapKineto(Events& events);

} // namespace opscope
