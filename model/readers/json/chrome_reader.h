#pragma once

#include "readers/bytes/input_stream.h"
#include "readers/json/trace_header.h"
#include "readers/read_settings.h"
#include "readers/trace/events.h"

namespace opscope {

/// Streams a Chrome trace into `events`, repairing what it can. Throws `FileError` if no event can be read.
TraceHeader readChromeTrace(InputStream& stream, Events& events, const ReadSettings& settings);

} // namespace opscope
