#pragma once

#include "readers/bytes/input_stream.h"

namespace opscope {

/// Converts UTF-16, with or without a byte order mark, and drops any mark.
std::unique_ptr<InputStream> asUtf8(std::unique_ptr<InputStream> stream);

} // namespace opscope
