#include "readers/json/batch_repair.h"

#include "base/json_text.h"
#include "base/json_writer.h"
#include "base/unicode.h"
#include "readers/json/event_bounds.h"
#include "readers/json/event_repair.h"

#include <algorithm>

namespace opscope::json {
namespace {

constexpr std::string_view kSkipped = "text between events was skipped";

/// Goes through an array of events an element at a time: it copies those that are valid, repairs those that it can
/// and skips the rest.
class BatchRepairer {
public:
    BatchRepairer(std::string_view text, std::int64_t offset, BatchEnd end, Notes& notes)
        : m_text(text), m_offset(offset), m_end(end), m_notes(notes), m_json(m_result.events)
    {
        // Repairs add little, and the caller appends the parser's padding.
        constexpr std::size_t kSpareBytes = 128;
        m_result.events.reserve(text.size() + kSpareBytes);
    }

    RepairedBatch run()
    {
        m_json.beginArray();
        while (skipSeparator()) {
            const bool goesOn = m_text[m_at] == ']' ? readClosingBracket() : readElement();
            if (!goesOn)
                break;
            m_result.usedBytes = m_at;
        }
        m_json.endArray();
        return std::move(m_result);
    }

private:
    std::int64_t offsetInFile(std::size_t at) const { return m_offset + static_cast<std::int64_t>(at); }
    void note(std::string_view what, std::size_t at) { m_notes.add(what, offsetInFile(at)); }

    /// Moves to the next element or bracket, and says whether there is one.
    bool skipSeparator()
    {
        const std::size_t start = skipBlanks(m_text, m_at);
        std::size_t commas = 0;
        for (m_at = start; m_at < m_text.size() && m_text[m_at] == ','; m_at = skipBlanks(m_text, m_at + 1))
            ++commas;
        const bool atEnd = m_at == m_text.size();
        const bool closesArray = !atEnd && m_text[m_at] == ']';
        const std::size_t expectedCommas = m_afterElement && !closesArray ? 1 : 0;
        // A batch that was cut anywhere may start or end on either side of a comma.
        const bool atCut = m_atStart || (atEnd && m_end != BatchEnd::LikelyEvent);
        const bool excused = atCut && commas <= 1;
        if (commas != expectedCommas && !excused)
            note(repairs::kComma, start);
        m_result.usedBytes = m_at;
        m_afterElement = false;
        m_atStart = false;
        return !atEnd;
    }

    /// Reads a closing bracket. Returns false if it closes the array, and true if more events follow it.
    bool readClosingBracket()
    {
        const std::size_t next = std::min(m_text.find_first_not_of(" \t\r\n,[]", m_at), m_text.size());
        const bool eventFollows = next == m_text.size() ? m_end == BatchEnd::LikelyEvent : m_text[next] == '{';
        if (eventFollows) {
            note(kSkipped, m_at);
            m_at = next;
            return true;
        }
        m_result.usedBytes = m_at + 1;
        m_result.closesArray = true;
        return false;
    }

    /// Copies, repairs or skips the next element. Returns false if the element goes on in the next batch.
    bool readElement()
    {
        const Scan scan = scanValue(m_text, m_at);
        if (scan.outcome == Scan::Outcome::RanOut && m_end != BatchEnd::EndOfFile)
            return false;
        const bool isValidValue = scan.outcome == Scan::Outcome::Valid;
        if (isValidValue && m_text[m_at] == '{') {
            copyEvent(m_text.substr(m_at, scan.end - m_at));
            return true;
        }
        if (isValidValue && endsElement(scan.end)) {
            note(kSkipped, m_at);
            m_at = scan.end;
            m_afterElement = true;
            return true;
        }
        return readDamagedElement();
    }

    /// Repairs or skips a damaged element, taking the damage to reach at most to the likely start of the next event.
    /// Returns false if it may go on in the next batch.
    bool readDamagedElement()
    {
        const std::size_t next = nextEventStart(m_text, m_at);
        if (next == kNowhere && m_end == BatchEnd::Anything)
            return false;
        const std::string_view damaged = m_text.substr(m_at, next - m_at);
        if (!damaged.starts_with('{')) {
            note(kSkipped, m_at);
            m_at += damaged.size();
            return true;
        }
        std::string repaired;
        const std::size_t length = repairEvent(damaged, offsetInFile(m_at), repaired, m_notes);
        if (length > 0) {
            keepEvent(repaired, length);
            return true;
        }
        if (next == kNowhere && m_end == BatchEnd::EndOfFile)
            m_notes.addLoss("the file ends inside an event, which was left out", offsetInFile(m_at));
        else
            note("an event that could not be read was left out", m_at);
        m_at += damaged.size();
        return true;
    }

    bool endsElement(std::size_t at) const
    {
        const std::string_view rest = m_text.substr(skipBlanks(m_text, at));
        return rest.starts_with(',') || rest.starts_with(']');
    }

    void copyEvent(std::string_view event)
    {
        if (unicode::isUtf8(event)) {
            keepEvent(event, event.size());
        } else {
            note(repairs::kNotUtf8, m_at);
            keepEvent(unicode::repairedUtf8(event), event.size());
        }
    }

    /// Adds `event` to the result in place of the next `length` bytes of the text.
    void keepEvent(std::string_view event, std::size_t length)
    {
        m_json.raw(event);
        m_result.offsets.push_back(static_cast<std::uint32_t>(m_at));
        m_at += length;
        m_afterElement = true;
    }

    std::string_view m_text;
    std::int64_t m_offset;
    BatchEnd m_end;
    Notes& m_notes;
    RepairedBatch m_result;
    JsonWriter m_json;
    std::size_t m_at = 0;
    bool m_afterElement = false;
    bool m_atStart = true;
};

} // namespace

RepairedBatch repairBatch(std::string_view text, std::int64_t offset, BatchEnd end, Notes& notes)
{
    return BatchRepairer(text, offset, end, notes).run();
}

} // namespace opscope::json
