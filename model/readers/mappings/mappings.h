#pragma once

#include "readers/json/trace_header.h"
#include "readers/trace/events.h"

/// Many producers write Chrome traces. Each has a mapping, which says what its slices mean.
namespace opscope {

/// Makes the mapping of one producer. Returns null unless the sorted events are that producer's.
using MappingMaker = std::unique_ptr<TraceMapping> (*)(Events& events, const TraceHeader& header);

/// Chooses the mapping for the sorted events of a Chrome trace, and applies it.
void mapChromeTrace(Events& events, const TraceHeader& header);

/// Returns the mapping that fits any trace.
std::unique_ptr<TraceMapping> genericMapping(Events& events, const TraceHeader& header);

} // namespace opscope
