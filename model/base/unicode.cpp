#include "base/unicode.h"

#include <fmt/format.h>
#include <simdjson.h>
#include <unicode/utf8.h>

#include <algorithm>

namespace opscope::unicode {
namespace {

bool continuesCharacter(char c)
{
    return (static_cast<unsigned char>(c) & 0xC0) == 0x80;
}

/// Calls `use(code, bytes)` for each character. Bytes that are not UTF-8 come as U+FFFD.
template <class Use>
void forEachCharacter(std::string_view text, Use use)
{
    constexpr char32_t kReplacement = 0xFFFD;
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
    for (std::size_t next = 0; next < text.size();) {
        const std::size_t first = next;
        UChar32 code = 0;
        U8_NEXT(bytes, next, text.size(), code);
        if (code < 0)
            use(kReplacement, "\uFFFD");
        else
            use(static_cast<char32_t>(code), text.substr(first, next - first));
    }
}

/// Says whether `code` is a C0 control, DEL or a C1 control. Some terminals obey C1 as they do an escape sequence.
bool isControl(char32_t code)
{
    return code < 0x20 || (code >= 0x7F && code <= 0x9F);
}

/// Says whether `code` overrides or isolates the direction of writing, which would reorder the figures after a name.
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
    forEachCharacter(bytes, [&](char32_t, std::string_view character) { result += character; });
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
    std::string result;
    result.reserve(text.size());
    forEachCharacter(text, [&](std::uint32_t code, std::string_view character) {
        if (code == '\n')
            result += "\\n";
        else if (isControl(code))
            result += fmt::format("\\x{:02x}", code);
        else if (isDirectionControl(code))
            result += fmt::format("\\u{:04x}", code);
        else
            result += character;
    });
    return result;
}

} // namespace opscope::unicode
