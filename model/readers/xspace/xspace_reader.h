#pragma once

#include "readers/bytes/input_stream.h"
#include "readers/read_settings.h"
#include "readers/trace/events.h"
#include "readers/xspace/hlo_modules.h"

namespace opscope {

/// Holds what an XSpace says outside its events.
struct XSpaceHeader {
    /// The name of the host is empty if it is not stated.
    std::string host;
    /// Holds the text of what `opscope record` has added, if it made the trace.
    std::optional<std::string> recorderData;
};

XSpaceHeader readXSpace(InputStream& stream, Events& events, HloModules& modules, const ReadSettings& settings);

} // namespace opscope
