#include "base/json_text.h"

#include "base/input_limits.h"
#include "base/text.h"
#include "base/unicode.h"

#include <fmt/format.h>
#include <utf8.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

namespace opscope::json {
namespace {

using Outcome = Scan::Outcome;

/// The code unit of the `\uXXXX` that `text` starts with, or -1.
int unitOf(std::string_view text)
{
    unsigned unit = 0;
    if (text.size() < 6 || !text.starts_with("\\u") ||
        std::from_chars(&text[2], &text[2] + 4, unit, 16).ptr != &text[2] + 4)
        return -1;
    return static_cast<int>(unit);
}

/// Decodes the `\uXXXX`, or the surrogate pair of them, that `text` starts with. Returns its length.
std::size_t appendUnits(std::string& out, std::string_view text)
{
    constexpr int kSurrogateMask = 0xFC00;
    const std::array units{unitOf(text), unitOf(text.substr(6))};
    const bool isLead = (units[0] & kSurrogateMask) == 0xD800;
    const bool paired = isLead && (units[1] & kSurrogateMask) == 0xDC00;
    if (!paired && (isLead || (units[0] & kSurrogateMask) == 0xDC00))
        out += unicode::kReplacement;
    else
        utf8::utf16to8(units.begin(), units.begin() + (paired ? 2 : 1), std::back_inserter(out));
    return paired ? 12 : 6;
}

Scan scanString(std::string_view text, std::size_t at)
{
    const std::size_t start = at;
    for (++at; at < text.size(); ++at) {
        const char c = text[at];
        if (c == '"')
            return {Outcome::Valid, at + 1};
        if (static_cast<unsigned char>(c) < ' ')
            return {Outcome::Invalid, at};
        if (c == '\\' && escapeLength(text.substr(at++)) == 0)
            return {at + 5 > text.size() && (at == text.size() || text[at] == 'u') ? Outcome::RanOut : Outcome::Invalid,
                    at};
    }
    limits::checkStringLength(at - start);
    return {Outcome::RanOut, text.size()};
}

Scan scanWord(std::string_view text, std::size_t at, bool isWholeValue)
{
    std::size_t end = at;
    while (end < text.size() && text[end] != ',' && text[end] != '}' && text[end] != ']' && !text::isBlank(text[end]))
        ++end;
    if (end == text.size() && !isWholeValue)
        return {Outcome::RanOut, end};
    return isScalar(text.substr(at, end - at)) ? Scan{Outcome::Valid, end} : Scan{Outcome::Invalid, at};
}

} // namespace

std::size_t skipBlanks(std::string_view text, std::size_t at)
{
    while (at < text.size() && text::isBlank(text[at]))
        ++at;
    return at;
}

bool isScalar(std::string_view word)
{
    const char* at = word.data();
    const char* const end = at + word.size();
    const auto take = [&](char one, char other) {
        return at != end && (*at == one || *at == other) && ++at != nullptr;
    };
    const auto digits = [&] {
        const char* const first = at;
        while (at != end && text::isDigit(*at))
            ++at;
        return at != first;
    };
    take('-', '-');
    if (!take('0', '0') && !digits())
        return word == "true" || word == "false" || word == "null";
    if (take('.', '.') && !digits())
        return false;
    if (take('e', 'E')) {
        take('+', '-');
        return digits() && at == end;
    }
    return at == end;
}

std::size_t escapeLength(std::string_view text)
{
    if (text.size() >= 2 && std::string_view("\"\\/bfnrt").find(text[1]) != kNowhere)
        return 2;
    return unitOf(text) < 0 ? 0 : 6;
}

bool hasValidEscapes(std::string_view text)
{
    for (std::size_t at = text.find('\\'); at != kNowhere; at = text.find('\\', at + 2)) {
        if (escapeLength(text.substr(at)) == 0)
            return false;
    }
    return true;
}

void appendString(std::string& out, std::string_view text)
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

void appendUnescaped(std::string& out, std::string_view inside)
{
    for (std::size_t at = inside.find('\\'); at != kNowhere && at + 1 < inside.size(); at = inside.find('\\')) {
        out += inside.substr(0, at);
        inside.remove_prefix(at);
        if (unitOf(inside) >= 0) {
            inside.remove_prefix(appendUnits(out, inside));
        } else {
            const std::size_t named = std::string_view("bfnrt").find(inside[1]);
            out += named == kNowhere ? inside[1] : "\b\f\n\r\t"[named];
            inside.remove_prefix(2);
        }
    }
    out += inside;
}

Scan scanValue(std::string_view text, std::size_t at)
{
    enum class Expect { Value, Key, Colon, CommaOrClose };
    std::string closers;
    Expect expect = Expect::Value;
    bool justOpened = false;
    while (expect != Expect::CommaOrClose || !closers.empty()) {
        at = skipBlanks(text, at);
        if (at == text.size())
            return {Outcome::RanOut, at};
        const char c = text[at];
        const bool mayClose = std::exchange(justOpened, false) || expect == Expect::CommaOrClose;
        if (mayClose && c == closers.back()) {
            closers.pop_back();
            expect = Expect::CommaOrClose;
            ++at;
        } else if (expect == Expect::CommaOrClose || expect == Expect::Colon) {
            if (c != (expect == Expect::Colon ? ':' : ','))
                return {Outcome::Invalid, at};
            expect = expect == Expect::CommaOrClose && closers.back() == '}' ? Expect::Key : Expect::Value;
            ++at;
        } else if (expect == Expect::Key && c != '"') {
            return {Outcome::Invalid, at};
        } else if (c == '{' || c == '[') {
            closers += c == '{' ? '}' : ']';
            limits::checkNesting(closers.size());
            expect = c == '{' ? Expect::Key : Expect::Value;
            justOpened = true;
            ++at;
        } else {
            const Scan token = c == '"' ? scanString(text, at) : scanWord(text, at, closers.empty());
            if (token.outcome != Outcome::Valid)
                return token;
            at = token.end;
            expect = expect == Expect::Key ? Expect::Colon : Expect::CommaOrClose;
        }
    }
    return {Outcome::Valid, at};
}

bool isValid(std::string_view text)
{
    const Scan scan = scanValue(text, 0);
    return scan.outcome == Outcome::Valid && skipBlanks(text, scan.end) == text.size();
}

} // namespace opscope::json
