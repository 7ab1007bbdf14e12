#pragma once

#include "readers/bytes/input_stream.h"
#include "readers/json/trace_header.h"
#include "readers/read_settings.h"
#include "readers/trace/events.h"

namespace opscope {

/// Streams a Chrome trace into `events`, repairing what it can. Returns the trace's header, or none if no event can be
/// read. It leaves the stream at its end, or at the start of a further trace. Throws `FileError`.
std::optional<TraceHeader> readChromeTrace(InputStream& stream, Events& events, const ReadSettings& settings);

} // namespace opscope
