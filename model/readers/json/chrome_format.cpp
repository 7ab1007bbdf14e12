#include "base/input_limits.h"
#include "base/json_text.h"
#include "base/text.h"
#include "base/unicode.h"
#include "readers/file_format.h"
#include "readers/json/chrome_reader.h"
#include "readers/mappings/mappings.h"
#include "readers/reading.h"

#include <fmt/format.h>

namespace opscope {
namespace {

constexpr std::string_view kEventsKey = "\"traceEvents\"";

bool matchOtherText(std::string_view head, Effort effort)
{
    if (head.starts_with('['))
        return effort == Effort::Named || text::contains(head, "\"ph\"");
    // A log line may have been printed into the file ahead of the trace.
    return effort == Effort::Named && text::contains(head, kEventsKey);
}

/// Returns the `ts` of the first complete slice in `head`, in seconds, or none if it finds no such slice.
std::optional<double> firstSliceSeconds(std::string_view head)
{
    constexpr int kMostEvents = 500;
    std::size_t at = head.find('{', std::min(findMember(head, "traceEvents"), head.size()));
    for (int count = 0; at != json::kNowhere && count < kMostEvents; ++count) {
        const json::Scan scan = json::scanValue(head, at);
        const std::string_view event = head.substr(at, scan.end - at);
        if (scan.outcome != json::Scan::Outcome::Valid || !unicode::isUtf8(event))
            return std::nullopt;

        bool isSlice = false;
        Wide picos = 0;
        for (const json::Member& member : json::membersOf(event)) {
            if (member.key == "ph")
                isSlice = json::textOf(member.value) == "X";
            else if (member.key == "ts")
                picos = units::parseMicros(json::textOf(member.value)).value_or(0);
        }
        if (isSlice && picos > 0)
            return static_cast<double>(picos) / 1e12;
        at = head.find('{', scan.end);
    }
    return std::nullopt;
}

/// Reads the stream to its end, and returns its last megabyte or two.
std::string tailOf(InputStream& stream)
{
    while (stream.peek(2 * limits::kMegabyte).size() == 2 * limits::kMegabyte)
        stream.skip(limits::kMegabyte);
    return std::string(stream.peek(2 * limits::kMegabyte));
}

JobClaim jobClaim(InputStream& stream, SearchDepth depth)
{
    const std::string head(stream.peek(limits::kMegabyte));
    TraceHeader header = parseTraceHeader(head);
    if (!header.rank && depth == SearchDepth::WholeFile)
        header = parseTraceHeader(head + tailOf(stream));
    JobClaim claim{header.rank, header.worldSize, firstSliceSeconds(head)};
    if (claim.startSeconds)
        *claim.startSeconds += static_cast<double>(header.baseNanos) / 1e9;
    return claim;
}

/// Says whether the trace was exported from an XSpace beside it. TensorFlow and JAX write `host.trace.json.gz` beside
/// `host.xplane.pb`, and JAX writes `perfetto_trace.json.gz` too.
bool isPoorerCopy(const std::string& path, const std::vector<std::string>& tracesBeside)
{
    const bool isOfAnyHost = text::baseName(path).starts_with("perfetto_trace.json");
    const std::string original = std::string(text::before(path, ".trace.json")) + ".xplane.pb";
    return std::ranges::any_of(tracesBeside, [&](const std::string& other) {
        return isOfAnyHost ? text::contains(text::baseName(other), ".xplane.pb") : other.starts_with(original);
    });
}

/// Reads each trace in the file as a rank. A file holds several traces if they were joined with `cat`.
void read(InputStream& stream, Reading& reading)
{
    std::set<std::int64_t> statedRanks;
    std::size_t traceCount = 0;
    for (bool isFollowed = true; isFollowed;) {
        Events events(reading.builder);
        const std::optional<TraceHeader> header = readChromeTrace(stream, events, reading.settings);
        isFollowed = !stream.peek(1).empty();
        if (!header)
            continue;
        ++traceCount;
        if (isFollowed)
            reading.expectAnotherRank();
        if (header->rank)
            statedRanks.insert(*header->rank);
        const std::string rankName = header->rank ? fmt::format("rank{}", *header->rank) : "";
        events.rank = reading.addRank(rankName, header->host, header->worldSize);
        events.sort();
        mapChromeTrace(events, *header);
    }
    if (traceCount == 0)
        throw FileError("it holds no trace events");
    if (traceCount > 1 && statedRanks.size() != traceCount) {
        reading.builder.notes().add(
            fmt::format("the file holds {} traces end to end, and each is shown as a rank", traceCount));
    }
}

} // namespace

FileFormat chromeTraceFormat()
{
    return {.name = "a Chrome trace",
            .content = Content::Trace,
            .read = read,
            .jsonKeys = {"traceEvents"},
            .matchOtherText = matchOtherText,
            .jobClaim = jobClaim,
            .isPoorerCopy = isPoorerCopy};
}

} // namespace opscope
