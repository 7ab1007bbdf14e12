#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// Small operations on UTF-8 text that the standard library lacks.
namespace opscope::text {

inline bool contains(std::string_view text, std::string_view part)
{
    return text.find(part) != std::string_view::npos;
}
inline bool isBlank(char c)
{
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}
inline bool isDigit(char c)
{
    return c >= '0' && c <= '9';
}

/// All of `text` if it does not hold `separator`.
std::string_view before(std::string_view text, std::string_view separator);
/// Empty if `text` does not hold `separator`.
std::string_view after(std::string_view text, std::string_view separator);
/// All of `text` if it does not hold `separator`.
std::string_view afterLast(std::string_view text, std::string_view separator);
/// The last part of a Unix or Windows path.
std::string_view baseName(std::string_view path);
std::string_view trimmed(std::string_view text);
/// Drops a final `separator` and the digits after it, as in `copy.4`.
std::string_view withoutNumber(std::string_view text, std::string_view separator);
/// Keeps empty parts.
std::vector<std::string_view> split(std::string_view text, std::string_view separator);
std::string lowered(std::string_view text);
/// A whole decimal number with an optional sign, and nothing else.
std::optional<std::int64_t> toInteger(std::string_view text);
/// Orders runs of digits by value, so that `run_2` comes before `run_10`.
bool naturalLess(std::string_view a, std::string_view b);

bool isUtf8(std::string_view bytes);
/// Reads each byte that is not part of a valid sequence as Latin-1, which keeps distinct names distinct.
std::string repairedUtf8(std::string_view bytes);
void appendCodePoint(std::string& out, char32_t codePoint);
/// Appends the character that starts with the UTF-16 `unit`, and says whether `next` was part of it.
bool appendUtf16(std::string& out, char32_t unit, char32_t next);
std::size_t characterCount(std::string_view text);
/// The longest prefix of at most `bytes` bytes that ends between characters.
std::string_view firstBytes(std::string_view text, std::size_t bytes);
/// `text` if it has at most `characters` characters, else that many with the last three replaced by dots.
std::string shortened(std::string_view text, std::size_t characters);
/// Spells out control characters, so that the text cannot move a terminal's cursor or break a line.
std::string printable(std::string_view text);
/// Appends `text` as a JSON string, with its quotes.
void appendJson(std::string& out, std::string_view text);

} // namespace opscope::text
