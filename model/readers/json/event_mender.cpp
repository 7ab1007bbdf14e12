#include "readers/json/event_mender.h"

#include "base/input_limits.h"
#include "base/json_text.h"
#include "base/text.h"
#include "base/unicode.h"
#include "readers/json/event_bounds.h"

#include <algorithm>

namespace opscope::json {
namespace {

/// Producers that print names without escaping them leave the end of a string to be guessed from what follows
/// a quote. With `balanced`, a quote inside brackets that the string opened does not end it.
class Mender {
public:
    Mender(std::string_view text, bool balanced) : m_text(text), m_balanced(balanced) {}

    /// Returns the length of the event, or 0.
    std::size_t run()
    {
        open();
        while (!m_closers.empty()) {
            if (!member())
                return 0;
        }
        return m_at;
    }

    const std::string& result() const { return m_out; }
    const Notes& notes() const { return m_notes; }

private:
    char charAt(std::size_t at) const { return at < m_text.size() ? m_text[at] : '\0'; }
    void note(std::string_view what, std::size_t at) { m_notes.add(what, static_cast<std::int64_t>(at)); }

    void open()
    {
        m_out += m_text[m_at];
        m_closers += m_text[m_at++] == '{' ? '}' : ']';
        limits::checkNesting(m_closers.size());
    }

    /// Reads up to the end of the next value, opening bracket or closing bracket.
    bool member()
    {
        const bool isFirst = m_out.back() == '{' || m_out.back() == '[';
        const std::size_t start = skipBlanks(m_text, m_at);
        std::size_t commas = 0;
        for (m_at = start; charAt(m_at) == ','; m_at = skipBlanks(m_text, m_at + 1))
            ++commas;
        if (m_at == m_text.size())
            return false;
        const bool closes = m_text[m_at] == m_closers.back();
        if (commas != (isFirst || closes ? 0 : 1))
            note(repairs::kComma, start);
        if (closes) {
            m_out += m_text[m_at++];
            m_closers.pop_back();
            return true;
        }
        if (!isFirst)
            m_out += ',';
        return (m_closers.back() == ']' || key()) && value();
    }

    bool key()
    {
        for (std::size_t end = m_text[m_at] == '"' ? m_text.find('"', m_at + 1) : kNowhere; end != kNowhere;
             end = m_text.find('"', end + 1)) {
            if (const std::size_t colon = skipBlanks(m_text, end + 1); charAt(colon) == ':') {
                appendString(end);
                m_out += ':';
                m_at = skipBlanks(m_text, colon + 1);
                return true;
            }
        }
        return false;
    }

    bool value()
    {
        const char first = charAt(m_at);
        if (first == '{' || first == '[') {
            open();
            return true;
        }
        if (first == '"') {
            const std::size_t end = stringEnd();
            if (end != kNowhere)
                appendString(end);
            return end != kNowhere;
        }
        const std::size_t end = m_text.find_first_of(",}]\n", m_at);
        if (end == kNowhere || (end == m_at && m_text[end] != ',' && m_closers.back() == ']'))
            return false;
        const std::string_view word = text::trimmed(m_text.substr(m_at, end - m_at));
        if (isScalar(word)) {
            m_out += word;
        } else {
            note(word.empty() ? "a missing value was read as empty text" : "a bare word such as inf was read as text",
                 m_at);
            json::appendString(m_out, unicode::repairedUtf8(word));
        }
        m_at = end;
        return true;
    }

    bool isKeyAt(std::size_t at) const
    {
        constexpr std::size_t kLongestKey = 256;
        const std::size_t length = charAt(at) == '"' ? m_text.substr(at + 1, kLongestKey).find('"') : kNowhere;
        return length != kNowhere && charAt(skipBlanks(m_text, at + length + 2)) == ':';
    }

    /// Whether what follows `quote` fits the end of a value. A `wary` answer takes only an event's own keys
    /// as proof, at the level that has them.
    bool endsValue(std::size_t quote, bool wary) const
    {
        std::size_t next = skipBlanks(m_text, quote + 1);
        const bool afterComma = charAt(next) == ',';
        if (m_closers.back() == ']')
            return afterComma || charAt(next) == ']';
        while (charAt(next) == ',')
            next = skipBlanks(m_text, next + 1);
        if (charAt(next) == '}') {
            const char following = charAt(skipBlanks(m_text, next + 1));
            return following == ',' || following == '}' || following == ']' || following == '\0';
        }
        if (wary && m_closers.size() == 1)
            return afterComma && isEventKeyAt(m_text, next);
        return (afterComma || !wary) && isKeyAt(next);
    }

    std::size_t stringEnd() const
    {
        std::size_t regularEnd = m_at + 1;
        while (regularEnd < m_text.size() && m_text[regularEnd] != '"')
            regularEnd += m_text[regularEnd] == '\\' ? 2 : 1;
        if (regularEnd < m_text.size() && endsValue(regularEnd, false))
            return regularEnd;
        int depth = 0;
        for (std::size_t at = m_at + 1; at < m_text.size(); ++at) {
            const char c = m_text[at];
            if (c == '"' && (depth <= 0 || !m_balanced) && endsValue(at, true))
                return at;
            depth += c == '{' || c == '[' ? 1 : c == '}' || c == ']' ? -1 : 0;
        }
        return kNowhere;
    }

    /// Appends the string from the current quote to the one at `end`, and moves past it.
    void appendString(std::size_t end)
    {
        const std::string_view inside = m_text.substr(m_at + 1, end - m_at - 1);
        std::string meant;
        // One bad escape shows that the writer escaped nothing, so `\t` in `C:\data\train` is no tab either.
        if (hasValidEscapes(inside)) {
            appendUnescaped(meant, inside);
        } else {
            note("backslashes that were not escaped, as in a Windows path, were kept as they stand", m_at);
            meant = inside;
        }
        if (std::any_of(inside.begin(), inside.end(), [](char c) { return static_cast<unsigned char>(c) < ' '; }))
            note("line breaks or control bytes inside a string were kept as text", m_at);
        for (std::size_t quote = inside.find('"'); quote != kNowhere; quote = inside.find('"', quote + 1)) {
            if (quote == 0 || inside[quote - 1] != '\\') {
                note("quotes that were not escaped inside a string were kept as text", m_at);
                break;
            }
        }
        if (!unicode::isUtf8(meant)) {
            note(repairs::kLatin1, m_at);
            meant = unicode::repairedUtf8(meant);
        }
        json::appendString(m_out, meant);
        m_at = end + 1;
    }

    std::string_view m_text;
    bool m_balanced;
    std::size_t m_at = 0;
    std::string m_closers;
    std::string m_out;
    Notes m_notes;
};

} // namespace

std::size_t mendEvent(std::string_view text, std::int64_t offset, std::string& out, Notes& notes)
{
    // Guessing costs up to the square of the length.
    constexpr std::size_t kLongestEvent = std::size_t{256} << 10;
    for (const bool balanced : {true, false}) {
        Mender mender(text.substr(0, kLongestEvent), balanced);
        if (const std::size_t length = mender.run(); length > 0) {
            out += mender.result();
            notes.addAll(mender.notes(), offset);
            return length;
        }
    }
    return 0;
}

} // namespace opscope::json
