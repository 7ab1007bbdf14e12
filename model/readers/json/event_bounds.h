#pragma once

#include <string_view>

/// Guesses where events start, without parsing what comes before. A guess can be wrong inside a string or in
/// nested arguments; whoever parses the text before it finds that out.
namespace opscope::json {

/// Says whether a quoted key that events have, and its colon, stand at `at`.
bool isEventKeyAt(std::string_view text, std::size_t at);
/// Returns the first likely start of an event after `at`, or `kNowhere`.
std::size_t nextEventStart(std::string_view text, std::size_t at);
/// Returns the last likely start of an event after position 0, or `kNowhere`.
std::size_t lastEventStart(std::string_view text);

} // namespace opscope::json
