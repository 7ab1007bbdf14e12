#pragma once

#include "readers/bytes/input_stream.h"

namespace opscope {

/// Converts text from the encoding that its byte order mark names, and drops the mark. Text without one is UTF-8.
std::unique_ptr<InputStream> asUtf8(std::unique_ptr<InputStream> stream);

} // namespace opscope
