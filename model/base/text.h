#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// Searching and cutting string views. Abseil's helpers do not fit: on Debian 12 it has a string view of its own.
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
/// Such as `a, b, c and 5 more`, so that no line grows with a job.
std::string someOf(const std::vector<std::string>& names, std::size_t mostNamed);

/// Orders runs of digits by value, so that `run_2` comes before `run_10`.
bool naturalLess(std::string_view a, std::string_view b);

} // namespace opscope::text
