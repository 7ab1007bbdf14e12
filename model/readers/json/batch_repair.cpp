#include "readers/json/batch_repair.h"

#include "base/json_text.h"
#include "base/unicode.h"
#include "readers/json/event_bounds.h"
#include "readers/json/event_mender.h"

#include <algorithm>

namespace opscope::json {
namespace {

constexpr std::string_view kSkipped = "text between events was skipped";
class Repairer {
public:
    Repairer(std::string_view text, std::int64_t offset, BatchEnd end, Notes& notes)
        : m_text(text), m_offset(offset), m_end(end), m_notes(notes)
    {
        m_result.events.reserve(text.size() + 128);
        m_result.events = "[";
    }

    RepairedBatch run()
    {
        while (separator() && (m_text[m_at] == ']' ? bracket() : element()))
            m_result.usedBytes = m_at;
        if (m_result.events.back() == ',')
            m_result.events.pop_back();
        m_result.events += ']';
        return std::move(m_result);
    }

private:
    void note(std::string_view what, std::size_t at) { m_notes.add(what, m_offset + static_cast<std::int64_t>(at)); }

    /// Moves to the next element or bracket, and says whether there is one.
    bool separator()
    {
        const std::size_t start = skipBlanks(m_text, m_at);
        std::size_t commas = 0;
        for (m_at = start; m_at < m_text.size() && m_text[m_at] == ','; m_at = skipBlanks(m_text, m_at + 1))
            ++commas;
        const bool atEnd = m_at == m_text.size();
        const std::size_t expected = m_afterEvent && (atEnd || m_text[m_at] != ']') ? 1 : 0;
        // A batch that was cut anywhere may start or end on either side of a comma.
        const bool excused = commas <= 1 && ((atEnd && m_end != BatchEnd::LikelyEvent) || (!m_afterEvent && m_resumes));
        if (commas != expected && !excused)
            note(repairs::kComma, start);
        m_result.usedBytes = m_at;
        m_afterEvent = false;
        m_resumes = false;
        return !atEnd;
    }

    bool bracket()
    {
        const std::size_t next = std::min(m_text.find_first_not_of(" \t\r\n,[]", m_at), m_text.size());
        if (next == m_text.size() ? m_end == BatchEnd::LikelyEvent : m_text[next] == '{') {
            note(kSkipped, m_at);
            m_at = next;
            return true;
        }
        m_result.usedBytes = m_at + 1;
        m_result.closesArray = true;
        return false;
    }

    /// Returns false if the element goes on in the next batch.
    bool element()
    {
        const Scan scan = scanValue(m_text, m_at);
        const bool isObject = m_text[m_at] == '{';
        const std::string_view whole = m_text.substr(m_at, scan.end - m_at);
        if (scan.outcome == Scan::Outcome::RanOut && m_end != BatchEnd::EndOfFile)
            return false;
        if (scan.outcome == Scan::Outcome::Valid && isObject) {
            const bool isUtf8 = unicode::isUtf8(whole);
            if (!isUtf8)
                note(repairs::kLatin1, m_at);
            m_result.events += isUtf8 ? whole : unicode::repairedUtf8(whole);
            return keepEvent(whole.size());
        }
        if (scan.outcome == Scan::Outcome::Valid && endsElement(scan.end)) {
            note(kSkipped, m_at);
            m_at = scan.end;
            m_afterEvent = true;
            return true;
        }
        const std::size_t next = nextEventStart(m_text, m_at);
        if (next == kNowhere && m_end == BatchEnd::Anything)
            return false;
        const std::string_view stretch = m_text.substr(m_at, next - m_at);
        const std::int64_t offset = m_offset + static_cast<std::int64_t>(m_at);
        if (const std::size_t length = isObject ? mendEvent(stretch, offset, m_result.events, m_notes) : 0)
            return keepEvent(length);
        if (!isObject)
            note(kSkipped, m_at);
        else if (next == kNowhere && m_end == BatchEnd::EndOfFile)
            note("the file ends inside an event, which was left out", m_at);
        else
            note("an event that could not be read was left out", m_at);
        m_at += stretch.size();
        return true;
    }

    bool endsElement(std::size_t at) const
    {
        const std::string_view rest = m_text.substr(skipBlanks(m_text, at));
        return rest.starts_with(',') || rest.starts_with(']');
    }

    bool keepEvent(std::size_t length)
    {
        m_result.events += ',';
        m_result.offsets.push_back(static_cast<std::uint32_t>(m_at));
        m_at += length;
        m_afterEvent = true;
        return true;
    }

    std::string_view m_text;
    std::int64_t m_offset;
    BatchEnd m_end;
    Notes& m_notes;
    RepairedBatch m_result;
    std::size_t m_at = 0;
    bool m_afterEvent = false;
    bool m_resumes = true;
};

} // namespace

RepairedBatch repairBatch(std::string_view text, std::int64_t offset, BatchEnd end, Notes& notes)
{
    return Repairer(text, offset, end, notes).run();
}

} // namespace opscope::json
