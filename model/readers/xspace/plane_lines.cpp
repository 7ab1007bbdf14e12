#include "readers/xspace/plane_lines.h"

#include "readers/trace/batch_work.h"
#include "readers/trace/local_strings.h"

namespace opscope::xspace {
namespace {

/// Says how many bytes at the front of a buffer make up whole fields, and whether damage follows them.
struct WholeFields {
    std::size_t bytes = 0;
    bool endsAtDamage = false;
};

WholeFields wholeFieldsOf(std::string_view bytes)
{
    WholeFields whole;
    try {
        wire::Field field;
        for (std::string_view rest = bytes; wire::takeHeader(rest, field);) {
            const std::uint64_t length = field.type == wire::Type::Bytes ? field.value : 0;
            if (length > rest.size())
                break;
            rest.remove_prefix(length);
            whole.bytes = bytes.size() - rest.size();
        }
    } catch (const wire::Damaged&) {
        whole.endsAtDamage = true;
    }
    return whole;
}

/// Holds what the workers of one plane share.
struct SharedPlane {
    InputStream& stream;
    const PlaneOutline& outline;
    const PlaneKinds& kinds;
    Events& events;
    const ReadSettings& settings;

    /// Cutting goes on in the outline's line at this position. Only the thread that cuts may use it.
    std::size_t nextLine = 0;

    /// Describes the line that is being delivered. A line may state its id, base and name before or after its events,
    /// so it becomes a lane only at its end. Only the thread that delivers may use `open` and `result`.
    struct OpenLine {
        std::uint32_t firstSlice = 0;
        std::int64_t id = 0;
        std::int64_t baseNanos = 0;
        std::string name;
    };
    OpenLine open;
    std::vector<LineSlices> result;
};

class LineWorker : public BatchWorker {
public:
    explicit LineWorker(SharedPlane& plane) : m_plane(plane) {}

    bool cut() override
    {
        m_bytes.clear();
        m_parts.clear();
        m_notes = {};
        while (m_bytes.size() < m_plane.settings.batchBytes && m_plane.nextLine < m_plane.outline.lines.size()) {
            cutPart(m_plane.outline.lines[m_plane.nextLine]);
            if (!m_parts.back().endsLine)
                break;
            ++m_plane.nextLine;
        }
        return !m_parts.empty();
    }

    void parse() override
    {
        m_strings.beginBatch();
        m_facts.clear();
        m_events.clear();
        std::string_view rest = m_bytes;
        for (Part& part : m_parts) {
            const std::size_t firstEvent = m_events.size();
            for (const wire::Field& field : wire::Message(rest.substr(0, part.byteCount))) {
                if (field.number == pb::XLine::kEventsFieldNumber)
                    parseEventOrNote(field.message());
                else
                    part.otherFields.push_back(field);
            }
            part.eventCount = m_events.size() - firstEvent;
            rest.remove_prefix(part.byteCount);
        }
        m_arguments = m_plane.settings.keepArguments ? m_packer.finish() : ArgumentStore::Block();
    }

    void deliver() override
    {
        ProfileBuilder& builder = m_plane.events.builder;
        builder.progress().check();
        builder.notes().addAll(m_notes);
        const ArgumentsId firstArguments = builder.addArguments(std::move(m_arguments));
        std::span<const Event> rest = m_events;
        for (const Part& part : m_parts) {
            for (const Event& event : rest.first(part.eventCount))
                deliverEvent(event, firstArguments);
            rest = rest.subspan(part.eventCount);
            for (const wire::Field& field : part.otherFields)
                describeLine(field);
            if (part.endsLine)
                endLine();
        }
        m_plane.events.reserveForRest();
    }

private:
    /// Describes the whole fields of one line that are in the batch.
    struct Part {
        std::size_t byteCount = 0;
        bool endsLine = false;
        std::size_t eventCount = 0;
        std::vector<wire::Field> otherFields;
    };

    struct Event {
        Ticks start = 0;
        Ticks duration = 0;
        const EventKind* kind = nullptr;
        FactsId facts;
        /// The event's arguments are at this position in the batch's block. It is `kNoIndex` if none are kept.
        std::uint32_t arguments = kNoIndex;
    };

    void cutPart(const PlaneOutline::Line& line)
    {
        InputStream& stream = m_plane.stream;
        stream.skipTo(line.start);
        const auto bytesLeft = static_cast<std::size_t>(line.end - stream.offset());
        // One field may be longer than a batch.
        for (std::size_t most = m_plane.settings.batchBytes;; most *= 2) {
            const std::size_t wanted = std::min(most, bytesLeft);
            const std::string_view bytes = stream.peek(wanted);
            const WholeFields whole = wholeFieldsOf(bytes);
            const bool isCutShort = bytes.size() < wanted;
            const bool endsLine = wanted == bytesLeft || isCutShort || whole.endsAtDamage;
            if (whole.bytes == 0 && !endsLine)
                continue;
            m_bytes += bytes.substr(0, whole.bytes);
            m_parts.push_back({whole.bytes, endsLine});
            stream.skip(whole.bytes);
            if (whole.endsAtDamage || (endsLine && !isCutShort && whole.bytes < bytesLeft))
                m_notes.addLoss("the encoding of a line is damaged; its events from there on are lost",
                                stream.offset());
            return;
        }
    }

    void parseEventOrNote(const wire::Message& message)
    {
        try {
            parseEvent(message);
        } catch (const wire::Damaged&) {
            m_notes.add("a damaged event was left out");
        }
    }

    void parseEvent(const wire::Message& message)
    {
        static const EventKind kNameless;
        Ticks start = 0;
        Ticks duration = 0;
        std::uint64_t kindId = 0;
        m_stats.clear();
        for (const wire::Field& field : message) {
            if (field.number == pb::XEvent::kMetadataIdFieldNumber)
                kindId = field.value;
            else if (field.number == pb::XEvent::kOffsetPsFieldNumber)
                start = field.integer();
            else if (field.number == pb::XEvent::kDurationPsFieldNumber)
                duration = field.integer();
            else if (field.number == pb::XEvent::kStatsFieldNumber)
                m_plane.kinds.parseStat(field, m_stats.emplace_back());
            else if (field.number == pb::XEvent::kNumOccurrencesFieldNumber)
                return m_notes.add("an event that sums many occurrences has no time, and was left out");
        }
        if (start > kLongestTicks / 4 || start < -kLongestTicks / 4 || duration > kLongestTicks / 4)
            return m_notes.add("an event with a time of more than six days was left out");
        if (duration < 0)
            m_notes.add(repairs::kNegativeDuration);

        const auto known = m_plane.kinds.events.find(kindId);
        if (known == m_plane.kinds.events.end())
            m_notes.add("an event whose name the file lacks is drawn without one");
        for (const Stat& stat : m_stats)
            addFacts(stat, m_strings, m_facts);
        Event& event = m_events.emplace_back();
        event.start = start;
        event.duration = std::max<Ticks>(duration, 0);
        event.kind = known == m_plane.kinds.events.end() ? &kNameless : &known->second;
        event.facts = m_facts.finish();
        if (!m_plane.settings.keepArguments)
            return;
        if (const std::string arguments = argumentsOf(event.kind->arguments, m_stats); !arguments.empty())
            event.arguments = m_packer.add(arguments);
    }

    void deliverEvent(const Event& event, ArgumentsId firstArguments)
    {
        Events& events = m_plane.events;
        FactsId facts = event.kind->facts;
        if (event.facts) {
            events.facts.forEach(facts, [&](KeyId key, std::int64_t value) { events.facts.add(key, value); });
            m_strings.copyFacts(m_facts, event.facts, events.facts, events.builder);
            facts = events.facts.finish();
        }
        const ArgumentsId arguments =
            event.arguments == kNoIndex ? ArgumentsId() : ArgumentsId(firstArguments.index + event.arguments);
        const LaneId laneToCome(events.lanes().last);
        events.addSlice({.start = event.start,
                         .duration = event.duration,
                         .lane = laneToCome,
                         .name = event.kind->name,
                         .arguments = arguments},
                        {}, facts);
    }

    void describeLine(const wire::Field& field)
    {
        SharedPlane::OpenLine& line = m_plane.open;
        if (field.number == pb::XLine::kIdFieldNumber)
            line.id = field.integer();
        else if (field.number == pb::XLine::kTimestampNsFieldNumber)
            line.baseNanos = field.integer();
        else if (field.number == pb::XLine::kNameFieldNumber ||
                 (line.name.empty() && field.number == pb::XLine::kDisplayNameFieldNumber))
            line.name = field.bytes;
    }

    void endLine()
    {
        Events& events = m_plane.events;
        const SharedPlane::OpenLine line = std::exchange(m_plane.open, {.firstSlice = events.sliceIds().last});
        const auto process = static_cast<std::uint32_t>(events.processes.size() - 1);
        events.addLane({process, events.builder.intern(std::to_string(line.id))}, events.builder.intern(line.name));
        if (line.firstSlice != events.sliceIds().last)
            m_plane.result.push_back({line.baseNanos, {line.firstSlice, events.sliceIds().last}});
    }

    SharedPlane& m_plane;
    std::string m_bytes;
    std::vector<Part> m_parts;
    Notes m_notes;
    std::vector<Event> m_events;
    std::vector<Stat> m_stats;
    LocalStrings m_strings;
    Facts m_facts;
    ArgumentStore::Packer m_packer;
    ArgumentStore::Block m_arguments;
};

} // namespace

std::vector<LineSlices> readLines(InputStream& stream, const PlaneOutline& outline, const PlaneKinds& kinds,
                                  Events& events, const ReadSettings& settings)
{
    if (outline.lines.empty())
        return {};
    SharedPlane plane{stream, outline, kinds, events, settings};
    plane.open.firstSlice = events.sliceIds().last;
    const bool isSmall =
        static_cast<std::size_t>(outline.lines.back().end - outline.lines.front().start) < settings.batchBytes;
    workInBatches(isSmall, [&] { return std::make_unique<LineWorker>(plane); });
    return std::move(plane.result);
}

} // namespace opscope::xspace
