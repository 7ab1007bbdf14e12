#pragma once

#include <string>
#include <string_view>
#include <vector>

/// These functions decode small pieces of JSON, and find the fault in text that a parser would refuse.
namespace opscope::json {

inline constexpr std::size_t kNowhere = std::string_view::npos;

std::size_t skipBlanks(std::string_view text, std::size_t at);
/// Says whether `word` is a number, `true`, `false` or `null`.
bool isScalar(std::string_view word);
/// Returns the length of the escape that `text` starts with, or 0 if that escape is not valid.
std::size_t escapeLength(std::string_view text);
/// Says whether every backslash in `text` starts a valid escape.
bool hasValidEscapes(std::string_view text);

/// Decodes the inside of a string, whose escapes must be valid and whose quotes must be escaped. A string with half
/// of a surrogate pair, such as `a\ud800`, stands for no Unicode text, and is appended as it was written.
void appendUnescaped(std::string& out, std::string_view inside);
/// Returns the decoded content of `value` if it is a string, and any other value as it was written.
std::string textOf(std::string_view value);

struct Member {
    std::string key;
    /// The value as JSON, so a string has its quotes and a number keeps every digit.
    std::string value;
};

/// Returns the top-level members of `object`, in order. It must be a valid JSON object, or empty text, which has none.
std::vector<Member> membersOf(std::string_view object);

struct Scan {
    enum class Outcome { Valid, Invalid, RanOut };
    Outcome outcome = Outcome::Valid;
    /// The offset just past a valid value, or else the offset of the fault.
    std::size_t end = 0;
};

/// Checks the syntax, but not the encoding, of the value at `at`. Throws `FileError` if the value passes a limit.
Scan scanValue(std::string_view text, std::size_t at);
/// Says whether `text` is exactly one JSON value.
bool isValid(std::string_view text);

} // namespace opscope::json
