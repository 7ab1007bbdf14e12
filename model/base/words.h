#pragma once

#include <string>
#include <string_view>
#include <vector>

/// A line as the words of a command, and back.
namespace opscope {

/// Splits at blanks outside quotes. A backslash stays, since regexes need it, except before a quote.
/// Throws `UsageError` for an open quote.
std::vector<std::string> splitWords(std::string_view line);
/// Quotes the words so that both a POSIX shell and `splitWords` give them back.
std::string joinWords(const std::vector<std::string>& words);

} // namespace opscope
