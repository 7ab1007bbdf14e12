#include "readers/json/chrome_reader.h"

#include "base/input_limits.h"
#include "base/json_text.h"
#include "base/text.h"
#include "readers/json/batch_repair.h"
#include "readers/json/event_bounds.h"
#include "readers/json/event_sink.h"
#include "readers/trace/batch_work.h"

#include <fmt/format.h>

namespace opscope {
namespace {

using json::BatchEnd;
using json::kNowhere;

void checkSize(std::size_t bytes)
{
    if (bytes > limits::kJsonValueBytes) {
        throw FileError(fmt::format("one event, or the text around the events, is longer than the limit of {} MB",
                                    limits::kJsonValueBytes / limits::kMegabyte));
    }
}

/// Returns where the bracket that opens the events stands in `head`, or `kNowhere`.
std::size_t findEvents(std::string_view head)
{
    const std::size_t first = json::skipBlanks(head, 0);
    if (head.substr(first).starts_with('['))
        return first;
    std::size_t value = findMember(head, "traceEvents");
    while (value != kNowhere && !head.substr(value).starts_with('['))
        value = findMember(head, "traceEvents", value);
    return value;
}

/// Consumes and returns the text up to and including the bracket that opens the events.
std::string takeHeader(InputStream& stream)
{
    for (std::size_t size = std::size_t{64} << 10;; size *= 4) {
        const std::string_view head = stream.peek(size);
        if (const std::size_t bracket = findEvents(head); bracket != kNowhere) {
            std::string header(head.substr(0, bracket + 1));
            stream.skip(header.size());
            return header;
        }
        if (head.size() < size)
            throw FileError("its traceEvents is not a list of events, or the file ends before it");
        checkSize(size);
    }
}

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

/// Returns where the trace ends in the text after its events, or `kNowhere`.
std::size_t findEnd(std::string_view trailer)
{
    const std::string_view opening = "{\"\":0";
    const json::Scan scan = json::scanValue(std::string(opening).append(trailer), 0);
    if (scan.outcome != json::Scan::Outcome::Invalid)
        return scan.outcome == json::Scan::Outcome::Valid ? scan.end - opening.size() : kNowhere;
    // In damaged text, the likeliest end is a closing brace with no comma before the next opening one.
    for (std::size_t at = trailer.find('}'); at != kNowhere; at = trailer.find('}', at + 1)) {
        const std::string_view next = trailer.substr(json::skipBlanks(trailer, at + 1));
        if (next.starts_with('{') || next.starts_with(kByteOrderMark))
            return at + 1;
    }
    return kNowhere;
}

bool startsWithTrace(std::string_view text)
{
    if (text.starts_with('['))
        return text::contains(text, "\"ph\"");
    return text.starts_with('{') && findEvents(text) != kNowhere;
}

/// Consumes and returns the text after the events, up to a further trace if one follows.
std::string takeTrailer(InputStream& stream, bool isBareArray)
{
    for (std::size_t size = std::size_t{64} << 10;; size *= 4) {
        const std::string_view rest = stream.peek(size);
        const std::size_t end = isBareArray ? 0 : findEnd(rest);
        std::size_t next = end == kNowhere ? rest.size() : json::skipBlanks(rest, end);
        if (rest.substr(next).starts_with(kByteOrderMark))
            next = json::skipBlanks(rest, next + kByteOrderMark.size());
        const bool isFollowed = startsWithTrace(rest.substr(next));
        if (isFollowed || rest.size() < size) {
            std::string trailer(isFollowed ? rest.substr(0, end) : rest);
            stream.skip(isFollowed ? next : rest.size());
            return trailer;
        }
        checkSize(size);
    }
}

/// Holds one thread's share of the work: a part of the file that starts between events, and what it parses to.
class Batch {
public:
    explicit Batch(const ReadSettings& settings) : m_parser(settings) {}

    std::string_view text() const { return std::string_view(m_buffer).substr(1, m_size); }
    /// Makes room for `more` bytes after the text, and returns where they go.
    char* extend(std::size_t more)
    {
        if (const std::size_t needed = m_size + more + 2 + json::EventParser::kPaddingBytes; m_buffer.size() < needed)
            m_buffer.resize(needed);
        return &m_buffer[1 + m_size];
    }
    void resize(std::size_t size) { m_size = size; }
    void assign(std::string_view bytes)
    {
        m_size = 0;
        bytes.copy(extend(bytes.size()), bytes.size());
        m_size = bytes.size();
    }

    void parse()
    {
        m_notes = {};
        m_repaired = {.usedBytes = m_size};
        if (end == BatchEnd::LikelyEvent && parseInPlace())
            return;
        m_repaired = json::repairBatch(text(), offset, end, m_notes);
        const std::size_t size = m_repaired.events.size();
        m_repaired.events.append(json::EventParser::kPaddingBytes, ' ');
        if (!m_parser.parse(std::string_view(m_repaired.events).substr(0, size)))
            throw FileError(fmt::format("its JSON cannot be parsed after byte {}", offset));
        for (std::size_t i = 0; i < m_repaired.offsets.size(); ++i)
            m_parser.batch().events[i].offset = m_repaired.offsets[i] + 1;
    }

    /// Hands the parsed events to `sink` and the batch's notes to `notes`. Returns the text that is left over.
    std::string_view deliver(json::EventSink& sink, Notes& notes)
    {
        notes.addAll(m_notes);
        sink.add(m_parser, offset - 1);
        return text().substr(m_repaired.usedBytes);
    }
    bool closesArray() const { return m_repaired.closesArray; }

    std::int64_t offset = 0;
    BatchEnd end = BatchEnd::Anything;

private:
    /// Parses the text without copying it, and says whether it was valid. To make it an array, brackets take the place
    /// of the buffer's spare first byte and of the last comma.
    bool parseInPlace()
    {
        const std::size_t comma = text().find_last_not_of(" \t\r\n");
        if (comma == kNowhere || comma == 0 || text()[comma] != ',')
            return false;
        m_buffer[0] = '[';
        m_buffer[1 + comma] = ']';
        const bool parsed = m_parser.parse(std::string_view(m_buffer).substr(0, comma + 2));
        m_buffer[1 + comma] = ',';
        return parsed;
    }

    std::string m_buffer = "[";
    std::size_t m_size = 0;
    json::EventParser m_parser;

    json::RepairedBatch m_repaired;
    Notes m_notes;
};

/// Reads the list of events in batches. A cut between two batches is a guess; after a wrong one the next batch is
/// parsed again with what was left over.
class Pipeline {
public:
    Pipeline(InputStream& stream, Events& events, json::EventSink& sink, const ReadSettings& settings)
        : m_stream(stream), m_events(events), m_sink(sink), m_settings(settings)
    {
    }

    void run()
    {
        const bool isSmall = m_stream.peek(m_settings.batchBytes).size() < m_settings.batchBytes;
        workInBatches(isSmall, [this] { return std::make_unique<Worker>(*this); });
        if (m_closed)
            m_stream.putBack(m_leftOver + m_uncut);
    }

    /// Says whether the list of events was closed. If so, the stream stands just past the closing bracket.
    bool closedEvents() const { return m_closed; }

private:
    class Worker : public BatchWorker {
    public:
        explicit Worker(Pipeline& pipeline) : m_pipeline(pipeline), m_batch(pipeline.m_settings) {}

        bool cut() override { return m_pipeline.cut(m_batch); }
        /// Parses the batch, and keeps a failure quiet. A batch that starts inside a string can seem to break a limit,
        /// so a batch that fails is parsed again when its turn comes.
        void parse() override
        {
            try {
                m_batch.parse();
                m_isParsed = true;
            } catch (const FileError&) {
                m_isParsed = false;
            }
        }
        void deliver() override { m_pipeline.deliver(m_batch, m_isParsed); }

    private:
        Pipeline& m_pipeline;
        Batch m_batch;
        bool m_isParsed = false;
    };

    bool cut(Batch& batch)
    {
        constexpr std::size_t kLongestBatch = 8 * limits::kMegabyte;

        if (m_streamEnded || m_closed)
            return false;

        batch.offset = m_stream.offset() - static_cast<std::int64_t>(m_uncut.size());
        batch.assign(m_uncut);
        batch.end = BatchEnd::Anything;
        std::size_t size = batch.text().size();
        for (std::size_t more = m_settings.batchBytes; batch.end == BatchEnd::Anything && size < kLongestBatch;
             more *= 2) {
            const std::size_t got = m_stream.read(batch.extend(more), more);
            size += got;
            batch.resize(size);
            if (got < more) {
                batch.end = BatchEnd::EndOfFile;
            } else if (const std::size_t start = json::lastEventStart(batch.text()); start != kNowhere) {
                batch.end = BatchEnd::LikelyEvent;
                size = start;
            }
        }
        m_uncut = batch.text().substr(size);
        batch.resize(size);
        m_streamEnded = batch.end == BatchEnd::EndOfFile;

        return true;
    }

    void deliver(Batch& batch, bool parsed)
    {
        m_events.builder.progress().check();
        if (m_closed) {
            m_leftOver.append(batch.text());
            return;
        }
        if (!m_leftOver.empty()) {
            batch.offset -= static_cast<std::int64_t>(m_leftOver.size());
            checkSize(m_leftOver.append(batch.text()).size());
            // An event that spans many batches is looked at again only when it has doubled.
            if (m_leftOver.size() < m_retrySize && batch.end != BatchEnd::EndOfFile)
                return;
            batch.assign(m_leftOver);
            parsed = false;
        }
        if (!parsed)
            batch.parse();
        m_leftOver = batch.deliver(m_sink, m_events.builder.notes());
        m_retrySize = 2 * m_leftOver.size();
        m_events.reserveForRest();
        m_closed = batch.closesArray();
    }

    InputStream& m_stream;
    Events& m_events;
    json::EventSink& m_sink;
    const ReadSettings& m_settings;

    // `m_uncut` and `m_streamEnded` belong to the thread that cuts. `m_leftOver` and `m_retrySize` belong to the thread
    // that delivers.
    std::string m_uncut;

    bool m_streamEnded = false;

    std::string m_leftOver;
    std::size_t m_retrySize = 0;

    /// Says whether the list of events has been closed. The thread that delivers sets it, and those that cut read it.
    std::atomic<bool> m_closed = false;
};

/// Adds a note if the text around the events is not valid JSON. `around` is the header, an empty list of events and the
/// trailer, which the stream has just ended with.
void noteDamageAround(std::string_view around, std::size_t headerBytes, std::int64_t fileBytes, Notes& notes)
{
    if (json::isValid(around))
        return;
    const std::size_t fault = json::scanValue(around, 0).end;
    const auto bytesAfterFault = static_cast<std::int64_t>(around.size() - fault);
    const std::int64_t offset = fault < headerBytes ? static_cast<std::int64_t>(fault) : fileBytes - bytesAfterFault;
    notes.add("damaged text outside the events was skipped", offset);
}

} // namespace

std::optional<TraceHeader> readChromeTrace(InputStream& stream, Events& events, const ReadSettings& settings)
{
    std::string around = takeHeader(stream);
    const std::size_t headerBytes = around.size();
    const bool isBareArray = text::trimmed(around) == "[";
    json::EventSink sink(events);
    Pipeline pipeline(stream, events, sink, settings);
    pipeline.run();
    const std::string missingTrailer = isBareArray ? "" : "}";
    around.append("]").append(pipeline.closedEvents() ? takeTrailer(stream, isBareArray) : missingTrailer);
    if (sink.eventCount() == 0)
        return std::nullopt;

    if (!pipeline.closedEvents() && !isBareArray)
        events.builder.notes().addLoss("the file ends before its list of events does, so it is probably cut short",
                                       stream.offset());
    noteDamageAround(around, headerBytes, stream.offset(), events.builder.notes());

    TraceHeader header = parseTraceHeader(around);
    sink.finish(header.baseNanos);
    return header;
}

} // namespace opscope
