#pragma once

#include "readers/bytes/input_stream.h"
#include "readers/read_settings.h"
#include "readers/trace/events.h"

#include <optional>

namespace opscope {

/// Streams a Chrome trace into `events`, repairing what it can. Throws `FileError` if no event can be read.
void readChromeTrace(InputStream& stream, Events& events, const ReadSettings& settings);

/// The rank that PyTorch states in `json`, which may be any part of a trace outside its events.
std::optional<std::int64_t> statedRank(std::string_view json);

} // namespace opscope
