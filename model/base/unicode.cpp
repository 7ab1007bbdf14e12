#include "base/unicode.h"

#include <fmt/format.h>
#include <simdjson.h>
#include <utf8.h>

#include <algorithm>

namespace opscope::unicode {
namespace {

bool continuesCharacter(char c)
{
    return (static_cast<unsigned char>(c) & 0xC0) == 0x80;
}

/// These are C0, DEL and C1. Some terminals obey C1 as they do an escape sequence.
bool isControl(char32_t code)
{
    return code < 0x20 || (code >= 0x7F && code <= 0x9F);
}

/// These override or isolate the direction of writing, which would reorder the figures that follow a name.
bool isDirectionControl(char32_t code)
{
    return (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
}

} // namespace

bool isUtf8(std::string_view bytes)
{
    return simdjson::validate_utf8(bytes.data(), bytes.size());
}

std::string repairedUtf8(std::string_view bytes)
{
    std::string result;
    result.reserve(bytes.size());
    utf8::replace_invalid(bytes.begin(), bytes.end(), std::back_inserter(result));
    return result;
}

std::size_t characterCount(std::string_view text)
{
    return text.size() - static_cast<std::size_t>(std::count_if(text.begin(), text.end(), continuesCharacter));
}

std::string_view firstBytes(std::string_view text, std::size_t bytes)
{
    while (bytes > 0 && bytes < text.size() && continuesCharacter(text[bytes]))
        --bytes;
    return text.substr(0, bytes);
}

std::string shortened(std::string_view text, std::size_t characters)
{
    constexpr std::string_view kDots = "...";
    std::size_t seen = 0;
    std::size_t keptBytes = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (continuesCharacter(text[at]))
            continue;
        if (seen + kDots.size() == characters)
            keptBytes = at;
        if (seen == characters)
            return std::string(text.substr(0, keptBytes)).append(kDots);
        ++seen;
    }
    return std::string(text);
}

std::string printable(std::string_view text)
{
    const std::string valid = repairedUtf8(text);
    std::string result;
    result.reserve(valid.size());
    for (auto at = valid.begin(); at != valid.end();) {
        const std::uint32_t code = utf8::unchecked::next(at);
        if (code == '\n')
            result += "\\n";
        else if (isControl(code))
            result += fmt::format("\\x{:02x}", code);
        else if (isDirectionControl(code))
            result += fmt::format("\\u{:04x}", code);
        else
            utf8::unchecked::append(code, std::back_inserter(result));
    }
    return result;
}

} // namespace opscope::unicode
