#pragma once

#include "readers/trace/events.h"

/// A mapping turns one producer's sorted events into ops, devices, steps, arrows and counters.
namespace opscope {

/// Chooses the mapping for the events of a JSON trace, and applies it.
void mapChromeTrace(Events& events);

bool isExport(Events& events);
void mapExport(Events& events);

bool isOnnx(Events& events);
void mapOnnx(Events& events);

bool isTf1Timeline(Events& events);
void mapTf1Timeline(Events& events);

void mapGeneric(Events& events);

} // namespace opscope
