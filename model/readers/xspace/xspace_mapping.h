#pragma once

#include "readers/trace/events.h"
#include "readers/xspace/hlo_modules.h"

namespace opscope {

/// Returns the mapping for the sorted events of an XSpace, or of the `trace.json.gz` that is written beside one.
std::unique_ptr<TraceMapping> xspaceMapping(Events& events, HloModules modules);

} // namespace opscope
