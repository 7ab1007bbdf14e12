#pragma once

#include "base/text.h"

#include <simdjson.h>

#include <cerrno>
#include <cmath>
#include <new>

/// Calls simdjson so that a lack of memory throws `std::bad_alloc`. Left to itself it reports that as one more reason
/// why a text cannot be parsed, which would pass for damage to the file.
namespace opscope::json {

/// Parses `text`. The result is valid until the parser is used again.
inline simdjson::simdjson_result<simdjson::dom::element> parse(simdjson::dom::parser& parser, std::string_view text)
{
    auto result = parser.parse(text.data(), text.size());
    if (result.error() == simdjson::MEMALLOC)
        throw std::bad_alloc();
    return result;
}

/// Returns the integer in `value`, which some producers put in quotes, or none if it holds no integer.
inline std::optional<std::int64_t> integerIn(simdjson::simdjson_result<simdjson::dom::element> value)
{
    if (std::int64_t number = 0; value.get(number) == simdjson::SUCCESS)
        return number;
    std::string_view quoted;
    return value.get(quoted) == simdjson::SUCCESS ? text::toInteger(quoted) : std::nullopt;
}

/// Does what `integerIn` does, and also takes a whole number that is written with a point.
inline std::optional<std::int64_t> wholeNumberIn(simdjson::simdjson_result<simdjson::dom::element> value)
{
    constexpr double kLargest = 9e18;
    double number = 0;
    if (value.is_int64() || value.get(number) != simdjson::SUCCESS)
        return integerIn(value);
    const bool isWhole = std::abs(number) < kLargest && number == std::trunc(number);
    return isWhole ? std::optional(static_cast<std::int64_t>(number)) : std::nullopt;
}

/// Readies `parser` for a text of this many bytes.
inline void reserve(simdjson::ondemand::parser& parser, std::size_t bytes)
{
    if (parser.capacity() >= bytes && parser.capacity() > 0)
        return;
    // simdjson 3.0 does not check that it got its buffer for strings, and only `errno` shows that it did not.
    errno = 0;
    if (parser.allocate(bytes + simdjson::SIMDJSON_PADDING) == simdjson::MEMALLOC || errno == ENOMEM) {
        parser = simdjson::ondemand::parser();
        throw std::bad_alloc();
    }
}

} // namespace opscope::json
