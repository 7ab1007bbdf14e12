#pragma once

#include "writers/sink.h"

namespace opscope {

/// Writes at least `bytes` of a simulated PyTorch trace of training on a GPU. The same size always gives the same
/// trace. It has steps, Python stacks, modules, shapes, launches, memory events, and streams for compute, copies and
/// collectives.
void writeSimulatedTraining(Sink& sink, std::int64_t bytes);

} // namespace opscope
