#pragma once

#include "readers/bytes/input_stream.h"
#include "readers/read_settings.h"
#include "readers/trace/events.h"
#include "readers/xspace/hlo_modules.h"

namespace opscope {

/// Reads an XSpace into `events`, and returns the name of its host, if it states one.
std::string readXSpace(InputStream& stream, Events& events, HloModules& modules, const ReadSettings& settings);

} // namespace opscope
