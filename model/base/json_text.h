#pragma once

#include <string>
#include <string_view>

/// The lexical rules of JSON, for writers and for the places that look at text that a parser would refuse.
namespace opscope::json {

inline constexpr std::size_t kNowhere = std::string_view::npos;

std::size_t skipBlanks(std::string_view text, std::size_t at);
/// Whether `word` is a number, `true`, `false` or `null`.
bool isScalar(std::string_view word);
/// The length of the valid escape that `text` starts with, or 0.
std::size_t escapeLength(std::string_view text);
/// Whether every backslash in `text` starts a valid escape.
bool hasValidEscapes(std::string_view text);
/// Appends `text` as a JSON string, with its quotes.
void appendString(std::string& out, std::string_view text);
/// Decodes the inside of a string whose escapes are valid.
void appendUnescaped(std::string& out, std::string_view inside);

struct Scan {
    enum class Outcome { Valid, Invalid, RanOut };
    Outcome outcome = Outcome::Valid;
    /// Just past the value, or where the fault is.
    std::size_t end = 0;
};

/// Checks the syntax, but not the encoding, of the value at `at`. Throws `FileError` past a limit.
Scan scanValue(std::string_view text, std::size_t at);
/// Whether `text` is exactly one value.
bool isValid(std::string_view text);

} // namespace opscope::json
