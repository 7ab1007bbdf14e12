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

/// The `ts` of the first complete slice in `head`, in seconds.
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

JobClaim jobClaim(InputStream& stream)
{
    const std::string_view head = stream.peek(limits::kMegabyte);
    const TraceHeader header = parseTraceHeader(head);
    JobClaim claim{header.rank, header.worldSize, firstSliceSeconds(head)};
    if (claim.startSeconds)
        *claim.startSeconds += static_cast<double>(header.baseNanos) / 1e9;
    return claim;
}

/// TensorFlow and JAX write `host.trace.json.gz` beside `host.xplane.pb`.
std::string originalOf(const std::string& path)
{
    return std::string(text::before(path, ".trace.json")) + ".xplane.pb";
}

void read(InputStream& stream, Reading& reading)
{
    Events events(reading.builder);
    const TraceHeader header = readChromeTrace(stream, events, reading.settings);
    const std::string rankName = header.rank ? fmt::format("rank{}", *header.rank) : "";
    events.rank = reading.addRank(rankName, header.host, header.worldSize);
    events.sort();
    mapChromeTrace(events, header);
}

} // namespace

FileFormat chromeTraceFormat()
{
    return {.name = "a Chrome trace",
            .content = Content::Trace,
            .read = read,
            .jsonKeys = {kEventsKey},
            .matchOtherText = matchOtherText,
            .jobClaim = jobClaim,
            .originalOf = originalOf};
}

} // namespace opscope
