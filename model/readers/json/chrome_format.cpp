#include "base/input_limits.h"
#include "base/json_text.h"
#include "base/text.h"
#include "base/unicode.h"
#include "readers/file_format.h"
#include "readers/json/chrome_reader.h"
#include "readers/mappings/mappings.h"
#include "readers/reading.h"
#include "readers/recorder/recorded_trace.h"

#include <fmt/format.h>
#include <re2/re2.h>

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

/// Holds what a quick search through the text of a whole trace finds.
struct Skimmed {
    /// The last megabyte or two of the text.
    std::string tail;
    bool hasCollectives = false;
    double latestMicros = 0;
};

/// Reads the stream to its end. Producers group their events by kind, so the latest may be anywhere. Times rise within
/// a kind, and a sample of them comes close enough.
Skimmed skim(InputStream& stream)
{
    constexpr std::size_t kSampleBytes = 4096;
    static const RE2 kTime(R"("ts"\s*:\s*"?(\d+))");
    Skimmed skimmed;
    for (bool isLast = false; !isLast;) {
        const std::string_view text = stream.peek(2 * limits::kMegabyte);
        isLast = text.size() < 2 * limits::kMegabyte;
        // The header of a lone process may name NCCL as a backend too, but never with these endings.
        for (const std::string_view name : {"nccl:", "gloo:", "ncclKernel", "ncclDev", "ncclAll"})
            skimmed.hasCollectives = skimmed.hasCollectives || text::contains(text, name);
        re2::StringPiece rest(text.data(), isLast ? text.size() : limits::kMegabyte);
        for (double micros = 0; RE2::FindAndConsume(&rest, kTime, &micros);) {
            skimmed.latestMicros = std::max(skimmed.latestMicros, micros);
            if (rest.size() > 2 * kSampleBytes)
                rest.remove_prefix(kSampleBytes);
        }
        if (isLast)
            skimmed.tail = text;
        else
            stream.skip(limits::kMegabyte);
    }
    return skimmed;
}

JobClaim jobClaim(InputStream& stream, SearchDepth depth)
{
    const std::string head(stream.peek(limits::kMegabyte));
    TraceHeader header = parseTraceHeader(head);
    Skimmed skimmed;
    if (!header.rank && depth == SearchDepth::WholeFile) {
        skimmed = skim(stream);
        header = parseTraceHeader(head + skimmed.tail);
    }
    JobClaim claim{header.rank, header.worldSize, firstSliceSeconds(head)};
    const double baseSeconds = static_cast<double>(header.baseNanos) / 1e9;
    if (claim.startSeconds)
        *claim.startSeconds += baseSeconds;
    if (!header.rank && skimmed.hasCollectives)
        claim.endSeconds = baseSeconds + skimmed.latestMicros / 1e6;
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
        events.captureFolder = reading.captureFolder;
        events.sort();
        mapWithRecorderData(events, header->recorderData, [&] { mapChromeTrace(events, *header); });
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
