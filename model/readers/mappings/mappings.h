#pragma once

#include "readers/trace/events.h"

/// A mapping turns one producer's sorted events into ops, devices, steps, arrows and counters.
namespace opscope {

/// Chooses the mapping for the events of a JSON trace, and applies it.
void mapChromeTrace(Events& events);

void mapExport(Events& events);
void mapOnnx(Events& events);
/// Whether a process is named as TensorFlow 1 names those that hold ops.
bool namesATf1Device(std::string_view process);
void mapTf1Timeline(Events& events);
void mapGeneric(Events& events);

} // namespace opscope
