#include "base/input_limits.h"
#include "base/text.h"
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

std::optional<std::int64_t> statedRank(InputStream& stream)
{
    return parseTraceHeader(stream.peek(limits::kMegabyte)).rank;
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
            .statedRank = statedRank,
            .originalOf = originalOf};
}

} // namespace opscope
