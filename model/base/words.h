#pragma once

#include <string>
#include <string_view>
#include <vector>

/// These functions split a line into the words of a command, and join words into a line.
namespace opscope {

/// Splits `line` at blanks outside quotes. A backslash stays, since regexes need it, unless it escapes a quote, a space
/// or a line break. Throws `UsageError` for a quote that is not closed.
std::vector<std::string> splitWords(std::string_view line);
/// Quotes the words so that both a POSIX shell and `splitWords` give them back.
std::string joinWords(const std::vector<std::string>& words);

} // namespace opscope
