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

/// The code of `character` if it overrides or isolates the direction of writing, which reorders the figures after it.
char32_t directionControl(std::string_view character)
{
    const char32_t code = utf8::peek_next(character.begin(), character.end());
    return (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069) ? code : 0;
}

} // namespace

bool isUtf8(std::string_view bytes)
{
    return simdjson::validate_utf8(bytes.data(), bytes.size());
}

std::string repairedUtf8(std::string_view bytes)
{
    std::string result;
    for (;;) {
        const auto* const invalid = utf8::find_invalid(bytes.begin(), bytes.end());
        result.append(bytes.begin(), invalid);
        if (invalid == bytes.end())
            return result;
        utf8::append(static_cast<unsigned char>(*invalid), std::back_inserter(result));
        bytes = {invalid + 1, bytes.end()};
    }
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
    std::size_t seen = 0;
    std::size_t keptBytes = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (continuesCharacter(text[at]))
            continue;
        if (seen + 3 == characters)
            keptBytes = at;
        if (++seen > characters)
            return std::string(text.substr(0, keptBytes)) + "...";
    }
    return std::string(text);
}

std::string printable(std::string_view text)
{
    std::string repaired;
    if (!isUtf8(text))
        text = repaired = repairedUtf8(text);
    std::string result;
    result.reserve(text.size());
    for (std::size_t at = 0; at < text.size(); ++at) {
        const auto byte = static_cast<unsigned char>(text[at]);
        // U+0080 to U+009F are controls too, and some terminals obey them.
        if (byte == 0xC2 && static_cast<unsigned char>(text[at + 1]) < 0xA0)
            result += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[++at]));
        else if (const char32_t turn = byte == 0xE2 ? directionControl(text.substr(at, 3)) : 0) {
            result += fmt::format("\\u{:04x}", static_cast<unsigned>(turn));
            at += 2;
        } else if (byte == '\n')
            result += "\\n";
        else if (byte < 0x20 || byte == 0x7F)
            result += fmt::format("\\x{:02x}", byte);
        else
            result += text[at];
    }
    return result;
}

} // namespace opscope::unicode
