#pragma once

#include "profile/notes.h"

#include <string>
#include <string_view>

namespace opscope::json {

/// Reads the one damaged event that `text` starts with as its writer most likely meant it, and appends it to `out` as
/// valid JSON. Returns the length of the event in `text`. If the event makes no sense, it returns 0 and changes
/// nothing. `offset` is where `text` starts in the file, which the notes need.
std::size_t repairEvent(std::string_view text, std::int64_t offset, std::string& out, Notes& notes);

} // namespace opscope::json
