#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

namespace opscope {

using SqlNull = std::monostate;
/// One value of SQL. Whoever returns a text says how long its view lasts.
using SqlValue = std::variant<SqlNull, std::int64_t, double, std::string_view>;

/// Returns a text as it is, NULL as that word, and a number with all of its digits. A real number has a point or an
/// exponent.
std::string textOfValue(const SqlValue& value);

/// These functions turn the model's ways of saying that something is unknown into NULL: none, NaN and empty text.
template <class Value>
SqlValue orNull(const std::optional<Value>& value)
{
    return value ? SqlValue(*value) : SqlValue();
}
inline SqlValue orNull(double number)
{
    return std::isnan(number) ? SqlValue() : SqlValue(number);
}
inline SqlValue orNull(std::string_view text)
{
    return text.empty() ? SqlValue() : SqlValue(text);
}

/// Returns a count, a position or a truth value as SQL's integer.
template <class Integer>
SqlValue sqlInteger(Integer value)
{
    return static_cast<std::int64_t>(value);
}

template <class IdType>
SqlValue sqlId(IdType id)
{
    return id ? sqlInteger(id.index) : SqlValue();
}

} // namespace opscope
