#include "base/unicode.h"

#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>

namespace opscope::unicode {
namespace {

bool continuesCharacter(char c)
{
    return (static_cast<unsigned char>(c) & 0xC0) == 0x80;
}

} // namespace

bool isUtf8(std::string_view bytes)
{
    return simdjson::validate_utf8(bytes.data(), bytes.size());
}

std::string repairedUtf8(std::string_view bytes)
{
    std::string result;
    while (!bytes.empty()) {
        const auto lead = static_cast<unsigned char>(bytes[0]);
        const std::string_view sequence = bytes.substr(0, lead < 0x80 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4);
        if (lead < 0x80 || isUtf8(sequence)) {
            result += sequence;
            bytes.remove_prefix(sequence.size());
        } else {
            appendCodePoint(result, lead);
            bytes.remove_prefix(1);
        }
    }
    return result;
}

void appendCodePoint(std::string& out, char32_t codePoint)
{
    if (codePoint < 0x80) {
        out += static_cast<char>(codePoint);
        return;
    }
    const int following = codePoint < 0x800 ? 1 : codePoint < 0x10000 ? 2 : 3;
    out += static_cast<char>((0xFF80U >> following) | (codePoint >> (6 * following)));
    for (int shift = 6 * (following - 1); shift >= 0; shift -= 6)
        out += static_cast<char>(0x80 | ((codePoint >> shift) & 0x3F));
}

bool appendUtf16(std::string& out, char32_t unit, char32_t next)
{
    constexpr char32_t kReplacement = 0xFFFD;
    const bool paired = (unit & 0xFC00) == 0xD800 && (next & 0xFC00) == 0xDC00;
    if (paired)
        appendCodePoint(out, 0x10000 + ((unit & 0x3FF) << 10) + (next & 0x3FF));
    else
        appendCodePoint(out, (unit & 0xF800) == 0xD800 ? kReplacement : unit);
    return paired;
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
        else if (byte == '\n')
            result += "\\n";
        else if (byte < 0x20 || byte == 0x7F)
            result += fmt::format("\\x{:02x}", byte);
        else
            result += text[at];
    }
    return result;
}

} // namespace opscope::unicode
