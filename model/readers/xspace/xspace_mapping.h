#pragma once

#include "readers/trace/events.h"
#include "readers/xspace/hlo_modules.h"

namespace opscope {

/// Whether a process of a JSON trace is named like a plane of an XSpace.
bool namesAPlane(std::string_view process);

/// Gives meaning to the sorted events of an XSpace or of its JSON export. Processes are planes, and threads lines.
void mapXSpace(Events& events, HloModules& modules);

} // namespace opscope
