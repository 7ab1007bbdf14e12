#include "profile/text.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <charconv>

namespace opscope::text {
namespace {

constexpr auto kNowhere = std::string_view::npos;

bool continuesCharacter(char c)
{
    return (static_cast<unsigned char>(c) & 0xC0) == 0x80;
}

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

bool naturalLess(std::string_view a, std::string_view b)
{
    const bool tieBreak = a < b;
    while (!a.empty() && !b.empty()) {
        if (isDigit(a[0]) && isDigit(b[0])) {
            const std::string_view first = takeDigits(a);
            const std::string_view second = takeDigits(b);
            if (first != second)
                return first.size() != second.size() ? first.size() < second.size() : first < second;
        } else if (a[0] != b[0]) {
            return a.substr(0, 1) < b.substr(0, 1);
        } else {
            a.remove_prefix(1);
            b.remove_prefix(1);
        }
    }
    return a.empty() && b.empty() ? tieBreak : a.empty();
}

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

void appendJson(std::string& out, std::string_view text)
{
    out += '"';
    std::size_t copied = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const auto byte = static_cast<unsigned char>(text[at]);
        if (byte >= 0x20 && byte < 0x7F && byte != '"' && byte != '\\')
            continue;
        const bool wideControl =
            byte == 0xC2 && at + 1 < text.size() && static_cast<unsigned char>(text[at + 1]) < 0xA0;
        if (byte > 0x7F && !wideControl)
            continue;
        out.append(text, copied, at - copied);
        if (byte == '"' || byte == '\\')
            out += {'\\', text[at]};
        else
            out += fmt::format("\\u{:04x}", static_cast<unsigned char>(text[wideControl ? ++at : at]));
        copied = at + 1;
    }
    out.append(text, copied);
    out += '"';
}

} // namespace opscope::text
