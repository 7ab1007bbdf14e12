#pragma once

#include "readers/trace/events.h"
#include "readers/xspace/hlo_modules.h"

namespace opscope {

/// Gives meaning to the sorted events of an XSpace. Processes are planes, and threads lines.
void mapXSpace(Events& events, HloModules& modules);

/// The `trace.json.gz` that is written beside an XSpace.
bool isXSpaceExport(Events& events);
void mapXSpaceExport(Events& events);

} // namespace opscope
