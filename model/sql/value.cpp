#include "sql/value.h"

#include <fmt/format.h>

namespace opscope {

std::string textOfValue(const SqlValue& value)
{
    if (const auto* text = std::get_if<std::string_view>(&value))
        return std::string(*text);
    if (const auto* integer = std::get_if<std::int64_t>(&value))
        return fmt::to_string(*integer);
    if (std::holds_alternative<SqlNull>(value))
        return "NULL";
    const std::string digits = fmt::to_string(std::get<double>(value));
    return digits.find_first_not_of("-0123456789") == std::string::npos ? digits + ".0" : digits;
}

} // namespace opscope
