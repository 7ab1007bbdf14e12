#pragma once

#include "readers/trace/events.h"

/// A mapping turns one producer's sorted events into ops, devices, steps, arrows and counters.
namespace opscope {

class HloModules;

/// Chooses the mapping for the events of a JSON trace, and applies it.
void mapChromeTrace(Events& events);

void mapExport(Events& events);
void mapOnnx(Events& events);
void mapKineto(Events& events);
void mapTf1Timeline(Events& events);
/// Processes are planes, and threads lines.
void mapXSpace(Events& events, HloModules& modules);
void mapGeneric(Events& events);

} // namespace opscope
