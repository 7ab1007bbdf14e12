#pragma once

#include "readers/forms.h"

namespace opscope {

/// Converts the text or JSON form of a protobuf message to the binary form, so that each message needs one reader.
/// Fields that opscope does not declare are dropped. Throws `FileError` with the place and cause of a syntax error.
std::string toBinaryMessage(InputStream& stream, Detected detected, Progress& progress);

} // namespace opscope
