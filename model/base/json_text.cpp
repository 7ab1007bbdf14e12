#include "base/json_text.h"

#include "base/input_limits.h"
#include "base/json_parsing.h"
#include "base/text.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>

namespace opscope::json {
namespace {

namespace ondemand = simdjson::ondemand;
using Outcome = Scan::Outcome;

/// The length of an escape of the form `\uXXXX`.
constexpr std::size_t kUnicodeEscapeBytes = 6;

/// Removes `c` from the front of `rest`, and says whether it was there.
bool take(std::string_view& rest, char c)
{
    if (!rest.starts_with(c))
        return false;
    rest.remove_prefix(1);
    return true;
}

/// Removes the digits from the front of `rest`, and says whether there were any.
bool takeDigits(std::string_view& rest)
{
    std::size_t count = 0;
    while (count < rest.size() && text::isDigit(rest[count]))
        ++count;
    rest.remove_prefix(count);
    return count > 0;
}

/// Says whether `rest` fits JSON's grammar for a number, which is `-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]+)?`. The
/// grammar sets no limit on the size, whereas simdjson refuses what does not fit 64 bits.
bool isNumber(std::string_view rest)
{
    take(rest, '-');
    const bool hasWholePart = take(rest, '0') || takeDigits(rest);
    if (!hasWholePart)
        return false;
    if (take(rest, '.') && !takeDigits(rest))
        return false;
    if (take(rest, 'e') || take(rest, 'E')) {
        if (!take(rest, '+'))
            take(rest, '-');
        if (!takeDigits(rest))
            return false;
    }
    return rest.empty();
}

/// Says whether `rest`, which runs from a backslash to the end of the text, is too short to hold its escape.
bool isCutEscape(std::string_view rest)
{
    return rest.size() == 1 || (rest[1] == 'u' && rest.size() < kUnicodeEscapeBytes);
}

Scan scanString(std::string_view text, std::size_t quote)
{
    for (std::size_t at = quote + 1; at < text.size(); ++at) {
        const char c = text[at];
        if (c == '"')
            return {Outcome::Valid, at + 1};
        if (static_cast<unsigned char>(c) < ' ')
            return {Outcome::Invalid, at};
        if (c != '\\')
            continue;
        const std::string_view escape = text.substr(at);
        ++at;
        if (escapeLength(escape) == 0)
            return {isCutEscape(escape) ? Outcome::RanOut : Outcome::Invalid, at};
    }
    limits::checkStringLength(text.size() - quote);
    return {Outcome::RanOut, text.size()};
}

bool endsWord(char c)
{
    return c == ',' || c == '}' || c == ']' || text::isBlank(c);
}

Scan scanWord(std::string_view text, std::size_t at, bool isWholeValue)
{
    std::size_t end = at;
    while (end < text.size() && !endsWord(text[end]))
        ++end;
    if (end == text.size() && !isWholeValue)
        return {Outcome::RanOut, end};
    if (!isScalar(text.substr(at, end - at)))
        return {Outcome::Invalid, at};
    return {Outcome::Valid, end};
}

/// Follows JSON's grammar a token at a time. It keeps its own stack of open brackets, so it does not recurse.
class Grammar {
public:
    bool isComplete() const { return m_expected == Expected::CommaOrClose && m_closers.empty(); }

    /// Checks the token that starts at `at`.
    Scan scanToken(std::string_view text, std::size_t at)
    {
        const char c = text[at];
        const bool mayClose = m_justOpened || m_expected == Expected::CommaOrClose;
        m_justOpened = false;
        if (mayClose && c == m_closers.back()) {
            m_closers.pop_back();
            m_expected = Expected::CommaOrClose;
            return {Outcome::Valid, at + 1};
        }
        switch (m_expected) {
        case Expected::CommaOrClose:
            m_expected = firstPartOfElement();
            return scanSeparator(text, at, ',');
        case Expected::Colon:
            m_expected = Expected::Value;
            return scanSeparator(text, at, ':');
        case Expected::Key:
            m_expected = Expected::Colon;
            return c == '"' ? scanString(text, at) : Scan{Outcome::Invalid, at};
        case Expected::Value:
            break;
        }
        if (c == '{' || c == '[') {
            m_closers += c == '{' ? '}' : ']';
            limits::checkNesting(m_closers.size());
            m_expected = firstPartOfElement();
            m_justOpened = true;
            return {Outcome::Valid, at + 1};
        }
        m_expected = Expected::CommaOrClose;
        return c == '"' ? scanString(text, at) : scanWord(text, at, m_closers.empty());
    }

private:
    enum class Expected { Value, Key, Colon, CommaOrClose };

    Expected firstPartOfElement() const { return m_closers.back() == '}' ? Expected::Key : Expected::Value; }

    static Scan scanSeparator(std::string_view text, std::size_t at, char separator)
    {
        if (text[at] != separator)
            return {Outcome::Invalid, at};
        return {Outcome::Valid, at + 1};
    }

    /// The closing bracket of each open object and array, innermost last.
    std::string m_closers;
    Expected m_expected = Expected::Value;
    bool m_justOpened = false;
};

/// Returns a parser that is ready to decode strings.
ondemand::parser allocatedParser()
{
    ondemand::parser parser;
    reserve(parser, 0);
    return parser;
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
    return isNumber(word) || word == "true" || word == "false" || word == "null";
}

std::size_t escapeLength(std::string_view text)
{
    if (text.size() >= 2 && std::string_view("\"\\/bfnrt").find(text[1]) != kNowhere)
        return 2;
    if (text.size() < kUnicodeEscapeBytes || text[1] != 'u')
        return 0;
    const std::string_view digits = text.substr(2, 4);
    return std::all_of(digits.begin(), digits.end(), absl::ascii_isxdigit) ? kUnicodeEscapeBytes : 0;
}

bool hasValidEscapes(std::string_view text)
{
    for (std::size_t at = text.find('\\'); at != kNowhere; at = text.find('\\', at + 2)) {
        if (escapeLength(text.substr(at)) == 0)
            return false;
    }
    return true;
}

void appendUnescaped(std::string& out, std::string_view inside)
{
    thread_local const ondemand::parser parser = allocatedParser();
    // simdjson reads up to a closing quote, and both reads and writes in blocks that may reach past it.
    std::string padded(inside.size() + simdjson::SIMDJSON_PADDING, '"');
    inside.copy(padded.data(), inside.size());
    const std::size_t start = out.size();
    out.resize(start + padded.size());
    const ondemand::raw_json_string source(reinterpret_cast<const std::uint8_t*>(padded.data()));
    auto* target = reinterpret_cast<std::uint8_t*>(out.data() + start);
    std::string_view decoded;
    if (parser.unescape(source, target).get(decoded) == simdjson::SUCCESS)
        out.resize(start + decoded.size());
    else
        out.replace(start, kNowhere, inside);
}

std::string textOf(std::string_view value)
{
    if (!value.starts_with('"'))
        return std::string(value);
    std::string content;
    appendUnescaped(content, value.substr(1, value.size() - 2));
    return content;
}

std::vector<Member> membersOf(std::string_view object)
{
    std::vector<Member> members;
    if (object.empty())
        return members;
    thread_local ondemand::parser parser;
    reserve(parser, object.size());
    const std::string padded = std::string(object).append(simdjson::SIMDJSON_PADDING, ' ');
    ondemand::document document = parser.iterate(padded.data(), object.size(), padded.size());
    for (ondemand::field field : document.get_object()) {
        std::string_view key;
        // A key with half of a surrogate pair cannot be decoded.
        if (field.unescaped_key().get(key) != simdjson::SUCCESS)
            key = "\uFFFD";
        const std::string_view value = simdjson::to_json_string(field.value());
        members.push_back({std::string(key), std::string(value)});
    }
    return members;
}

Scan scanValue(std::string_view text, std::size_t at)
{
    Grammar grammar;
    while (!grammar.isComplete()) {
        at = skipBlanks(text, at);
        if (at == text.size())
            return {Outcome::RanOut, at};
        const Scan token = grammar.scanToken(text, at);
        if (token.outcome != Outcome::Valid)
            return token;
        at = token.end;
    }
    return {Outcome::Valid, at};
}

bool isValid(std::string_view text)
{
    const Scan scan = scanValue(text, 0);
    return scan.outcome == Outcome::Valid && skipBlanks(text, scan.end) == text.size();
}

} // namespace opscope::json
