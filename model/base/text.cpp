#include "base/text.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <charconv>

namespace opscope::text {
namespace {

constexpr auto kNowhere = std::string_view::npos;

/// Removes the digits from the front of `text`, and returns them without their leading zeros.
std::string_view takeDigits(std::string_view& text)
{
    std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
    text.remove_prefix(digits.size());
    digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
    return digits;
}

} // namespace

std::string_view before(std::string_view text, std::string_view separator)
{
    return text.substr(0, text.find(separator));
}

std::string_view after(std::string_view text, std::string_view separator)
{
    const std::size_t at = text.find(separator);
    return at == kNowhere ? std::string_view() : text.substr(at + separator.size());
}

std::string_view afterLast(std::string_view text, std::string_view separator)
{
    const std::size_t at = text.rfind(separator);
    return at == kNowhere ? text : text.substr(at + separator.size());
}

std::string_view baseName(std::string_view path)
{
    return path.substr(path.find_last_of("/\\") + 1);
}

std::string_view trimmed(std::string_view text)
{
    while (!text.empty() && isBlank(text.front()))
        text.remove_prefix(1);
    while (!text.empty() && isBlank(text.back()))
        text.remove_suffix(1);
    return text;
}

std::string_view withoutNumber(std::string_view text, std::string_view separator)
{
    std::string_view head = text.substr(0, text.find_last_not_of("0123456789") + 1);
    if (head.size() == text.size() || !head.ends_with(separator))
        return text;
    head.remove_suffix(separator.size());
    return head;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separator)
{
    std::vector<std::string_view> parts;
    for (std::size_t at = text.find(separator); at != kNowhere; at = text.find(separator)) {
        parts.push_back(text.substr(0, at));
        text.remove_prefix(at + separator.size());
    }
    parts.push_back(text);
    return parts;
}

std::string lowered(std::string_view text)
{
    std::string result(text);
    absl::AsciiStrToLower(&result);
    return result;
}

std::optional<std::int64_t> toInteger(std::string_view text)
{
    if (text.size() > 1 && text[0] == '+' && isDigit(text[1]))
        text.remove_prefix(1);
    std::int64_t value = 0;
    const auto result = std::from_chars(text.data(), text.data() + text.size(), value);
    if (result.ec != std::errc() || result.ptr != text.data() + text.size())
        return std::nullopt;
    return value;
}

std::string someOf(const std::vector<std::string>& names, std::size_t mostNamed)
{
    std::string list;
    for (std::size_t i = 0; i < std::min(names.size(), mostNamed); ++i)
        list.append(i == 0 ? "" : ", ").append(names[i]);
    if (names.size() > mostNamed)
        list += " and " + std::to_string(names.size() - mostNamed) + " more";
    return list;
}

bool naturalLess(std::string_view a, std::string_view b)
{
    // Names of equal value, such as `a01` and `a1`, still need an order.
    const bool tieBreak = a < b;
    while (!a.empty() && !b.empty()) {
        if (isDigit(a[0]) && isDigit(b[0])) {
            const std::string_view first = takeDigits(a);
            const std::string_view second = takeDigits(b);
            if (first.size() != second.size())
                return first.size() < second.size();
            if (first != second)
                return first < second;
        } else if (a[0] != b[0]) {
            return a.substr(0, 1) < b.substr(0, 1);
        } else {
            a.remove_prefix(1);
            b.remove_prefix(1);
        }
    }
    if (a.empty() && b.empty())
        return tieBreak;
    return a.empty();
}

} // namespace opscope::text
