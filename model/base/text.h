#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// These functions search and cut string views. Abseil's helpers do not fit, since on Debian 12 it has a string view of
/// its own.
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

/// Returns the text before the first `separator`, or all of `text` if there is none.
std::string_view before(std::string_view text, std::string_view separator);
/// Returns the text after the first `separator`, or empty text if there is none.
std::string_view after(std::string_view text, std::string_view separator);
/// Returns the text after the last `separator`, or all of `text` if there is none.
std::string_view afterLast(std::string_view text, std::string_view separator);
/// Returns the last part of a path, whose separators may be slashes or backslashes.
std::string_view baseName(std::string_view path);
std::string_view trimmed(std::string_view text);
/// Drops a final `separator` and the digits after it, as in `copy.4`.
std::string_view withoutNumber(std::string_view text, std::string_view separator);
/// Splits `text` at every `separator`, and keeps empty parts.
std::vector<std::string_view> split(std::string_view text, std::string_view separator);
std::string lowered(std::string_view text);
/// Parses a whole decimal number with an optional sign. Returns none if `text` holds anything else, or if the number
/// does not fit.
std::optional<std::int64_t> toInteger(std::string_view text);
/// Lists at most `mostNamed` names, as in `a, b, c and 5 more`, so that no line grows with the size of a job.
std::string someOf(const std::vector<std::string>& names, std::size_t mostNamed);

/// Says whether `a` sorts before `b` when groups of digits go by their value, so that `run_2` comes before `run_10`.
bool naturalLess(std::string_view a, std::string_view b);

} // namespace opscope::text
