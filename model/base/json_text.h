#pragma once

#include <string>
#include <string_view>
#include <vector>

/// Small pieces of JSON: decoding them, and finding the fault in text that a parser would refuse.
namespace opscope::json {

inline constexpr std::size_t kNowhere = std::string_view::npos;

std::size_t skipBlanks(std::string_view text, std::size_t at);
/// Whether `word` is a number, `true`, `false` or `null`.
bool isScalar(std::string_view word);
/// The length of the valid escape that `text` starts with, or 0.
std::size_t escapeLength(std::string_view text);
/// Whether every backslash in `text` starts a valid escape.
bool hasValidEscapes(std::string_view text);

/// Decodes the inside of a string, whose escapes must be valid and whose quotes must be escaped. A string with half
/// of a surrogate pair, such as `a\ud800`, stands for no Unicode text, and is appended as it was written.
void appendUnescaped(std::string& out, std::string_view inside);
/// The content of `value` if it is a string, and any other value as it was written.
std::string textOf(std::string_view value);

struct Member {
    std::string key;
    /// The value as JSON, so a string has its quotes and a number keeps every digit.
    std::string value;
};

/// The top-level members of `object`, in order. It must be a valid JSON object, or empty text, which has none.
std::vector<Member> membersOf(std::string_view object);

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
