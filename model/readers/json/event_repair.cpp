#include "readers/json/event_repair.h"

#include "base/input_limits.h"
#include "base/json_text.h"
#include "base/json_writer.h"
#include "base/text.h"
#include "base/unicode.h"
#include "readers/json/event_bounds.h"

#include <algorithm>

namespace opscope::json {
namespace {

/// Returns the position of the first quote at or after `at` that no backslash escapes, or `kNowhere`.
std::size_t findUnescapedQuote(std::string_view text, std::size_t at)
{
    while (at < text.size() && text[at] != '"')
        at += text[at] == '\\' ? 2 : 1;
    return at < text.size() ? at : kNowhere;
}

/// Decodes the inside of a string whose escapes are valid, keeping any raw quotes in it.
std::string unescapedAroundQuotes(std::string_view inside)
{
    std::string decoded;
    for (std::size_t quote = findUnescapedQuote(inside, 0); quote != kNowhere; quote = findUnescapedQuote(inside, 0)) {
        appendUnescaped(decoded, inside.substr(0, quote));
        decoded += '"';
        inside.remove_prefix(quote + 1);
    }
    appendUnescaped(decoded, inside);
    return decoded;
}

bool hasRawQuote(std::string_view inside)
{
    for (std::size_t quote = inside.find('"'); quote != kNowhere; quote = inside.find('"', quote + 1)) {
        if (quote == 0 || inside[quote - 1] != '\\')
            return true;
    }
    return false;
}

bool hasControlByte(std::string_view inside)
{
    return std::any_of(inside.begin(), inside.end(), [](char c) { return static_cast<unsigned char>(c) < ' '; });
}

/// Says whether a quote can end a string while a bracket that the string opened is still open. If it cannot, the value
/// in `"name":"{"a": "b", "c": 2}"` is read whole.
enum class Brackets { MustBalance, Ignored };

/// Reads one damaged event and writes it again as valid JSON. Some profilers print names without escaping them, so
/// the end of a string has to be guessed from what follows a quote.
class EventRepairer {
public:
    EventRepairer(std::string_view text, Brackets brackets) : m_text(text), m_brackets(brackets), m_json(m_out) {}

    /// Repairs the event. Returns its length in the text, or 0 if it makes no sense.
    std::size_t run()
    {
        openBracket();
        while (!m_closers.empty()) {
            if (!readElement())
                return 0;
        }
        return m_at;
    }

    const std::string& result() const { return m_out; }
    const Notes& notes() const { return m_notes; }

private:
    char charAt(std::size_t at) const { return at < m_text.size() ? m_text[at] : '\0'; }
    bool isInArray() const { return m_closers.back() == ']'; }
    void note(std::string_view what, std::size_t at) { m_notes.add(what, static_cast<std::int64_t>(at)); }

    void openBracket()
    {
        if (m_text[m_at] == '{') {
            m_json.beginObject();
            m_closers += '}';
        } else {
            m_json.beginArray();
            m_closers += ']';
        }
        limits::checkNesting(m_closers.size());
        m_justOpened = true;
        ++m_at;
    }

    void closeBracket()
    {
        if (isInArray())
            m_json.endArray();
        else
            m_json.endObject();
        m_closers.pop_back();
        ++m_at;
    }

    /// Reads up to the end of the next value, opening bracket or closing bracket.
    bool readElement()
    {
        const bool isFirst = m_justOpened;
        m_justOpened = false;
        const std::size_t start = skipBlanks(m_text, m_at);
        std::size_t commas = 0;
        for (m_at = start; charAt(m_at) == ','; m_at = skipBlanks(m_text, m_at + 1))
            ++commas;
        if (m_at == m_text.size())
            return false;
        const bool closes = m_text[m_at] == m_closers.back();
        const std::size_t expectedCommas = isFirst || closes ? 0 : 1;
        if (commas != expectedCommas)
            note(repairs::kComma, start);
        if (closes) {
            closeBracket();
            return true;
        }
        if (!isInArray() && !readKey())
            return false;
        return readValue();
    }

    /// Reads a key, which ends at the first quote that a colon follows. Returns false if there is no key.
    bool readKey()
    {
        if (m_text[m_at] != '"')
            return false;
        for (std::size_t end = m_text.find('"', m_at + 1); end != kNowhere; end = m_text.find('"', end + 1)) {
            const std::size_t colon = skipBlanks(m_text, end + 1);
            if (charAt(colon) == ':') {
                m_json.key(stringUpTo(end));
                m_at = skipBlanks(m_text, colon + 1);
                return true;
            }
        }
        return false;
    }

    bool readValue()
    {
        const char first = charAt(m_at);
        if (first == '{' || first == '[') {
            openBracket();
            return true;
        }
        if (first != '"')
            return readWord();
        const std::size_t end = findStringEnd();
        if (end == kNowhere)
            return false;
        m_json.string(stringUpTo(end));
        m_at = end + 1;
        return true;
    }

    /// Reads a value that has no quotes: a number, a word such as `inf`, or nothing at all.
    bool readWord()
    {
        const std::size_t end = m_text.find_first_of(",}]\n", m_at);
        if (end == kNowhere)
            return false;
        // A wrong closing bracket, as in `[}`, would be read as empty values without end.
        if (end == m_at && m_text[end] != ',' && isInArray())
            return false;
        const std::string_view word = text::trimmed(m_text.substr(m_at, end - m_at));
        if (isScalar(word)) {
            m_json.raw(word);
        } else {
            note(word.empty() ? "a missing value was read as empty text" : "a bare word such as inf was read as text",
                 m_at);
            m_json.string(word);
        }
        m_at = end;
        return true;
    }

    bool isKeyAt(std::size_t at) const
    {
        constexpr std::size_t kLongestKeyBytes = 256;
        if (charAt(at) != '"')
            return false;
        const std::size_t length = m_text.substr(at + 1, kLongestKeyBytes).find('"');
        return length != kNowhere && charAt(skipBlanks(m_text, at + length + 2)) == ':';
    }

    /// Says whether what follows `quote` fits the end of a value. `strict` is for a string that is known to hold raw
    /// quotes. It asks for a comma before the next key, and at the event's top level for a key that events have.
    bool endsValue(std::size_t quote, bool strict) const
    {
        std::size_t next = skipBlanks(m_text, quote + 1);
        const bool hasComma = charAt(next) == ',';
        if (isInArray())
            return hasComma || charAt(next) == ']';
        while (charAt(next) == ',')
            next = skipBlanks(m_text, next + 1);
        if (charAt(next) == '}') {
            const char following = charAt(skipBlanks(m_text, next + 1));
            return following == ',' || following == '}' || following == ']' || following == '\0';
        }
        if (!strict)
            return isKeyAt(next);
        const bool isAtTopLevel = m_closers.size() == 1;
        return hasComma && (isAtTopLevel ? isEventKeyAt(m_text, next) : isKeyAt(next));
    }

    /// Returns the position of the quote that most likely ends the string at the current position, or `kNowhere`.
    std::size_t findStringEnd() const
    {
        const std::size_t regularEnd = findUnescapedQuote(m_text, m_at + 1);
        if (regularEnd != kNowhere && endsValue(regularEnd, /*strict=*/false))
            return regularEnd;
        int openBrackets = 0;
        for (std::size_t at = m_at + 1; at < m_text.size(); ++at) {
            const char c = m_text[at];
            const bool mayEnd = openBrackets <= 0 || m_brackets == Brackets::Ignored;
            if (c == '"' && mayEnd && endsValue(at, /*strict=*/true))
                return at;
            if (c == '{' || c == '[')
                ++openBrackets;
            if (c == '}' || c == ']')
                --openBrackets;
        }
        return kNowhere;
    }

    /// Returns what the string from the current quote to the one at `end` was meant to say, and notes each fault in it.
    std::string stringUpTo(std::size_t end)
    {
        const std::string_view inside = m_text.substr(m_at + 1, end - m_at - 1);
        std::string meant(inside);
        // One bad escape shows that the writer escaped nothing, so `\t` in `C:\data\train` is no tab either.
        if (hasValidEscapes(inside))
            meant = unescapedAroundQuotes(inside);
        else
            note("backslashes that were not escaped, as in a Windows path, were kept as they stand", m_at);
        if (hasControlByte(inside))
            note("line breaks or control bytes inside a string were kept as text", m_at);
        if (hasRawQuote(inside))
            note("quotes that were not escaped inside a string were kept as text", m_at);
        if (unicode::isUtf8(meant))
            return meant;
        note(repairs::kNotUtf8, m_at);
        return unicode::repairedUtf8(meant);
    }

    std::string_view m_text;
    Brackets m_brackets;
    std::size_t m_at = 0;
    /// Holds the closing bracket of each open object and array, with the innermost last.
    std::string m_closers;
    bool m_justOpened = false;
    std::string m_out;
    JsonWriter m_json;
    Notes m_notes;
};

} // namespace

std::size_t repairEvent(std::string_view text, std::int64_t offset, std::string& out, Notes& notes)
{
    // The length of an event is limited, because guessing costs up to the square of it.
    constexpr std::size_t kLongestEventBytes = std::size_t{256} << 10;
    for (const Brackets brackets : {Brackets::MustBalance, Brackets::Ignored}) {
        EventRepairer repairer(text.substr(0, kLongestEventBytes), brackets);
        const std::size_t length = repairer.run();
        if (length > 0) {
            out += repairer.result();
            notes.addAll(repairer.notes(), offset);
            return length;
        }
    }
    return 0;
}

} // namespace opscope::json
