#pragma once

#include "readers/bytes/input_stream.h"

namespace opscope {

/// Returns the stream as UTF-8. It converts from the encoding that the byte order mark names, and drops the mark. Text
/// without a mark is taken to be UTF-8.
std::unique_ptr<InputStream> asUtf8(std::unique_ptr<InputStream> stream);

} // namespace opscope
