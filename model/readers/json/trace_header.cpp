#include "readers/json/trace_header.h"

#include "base/json_parsing.h"
#include "base/json_text.h"
#include "base/text.h"
#include "readers/json/event_repair.h"
#include "readers/recorder/recorder_data.h"

#include <fmt/format.h>

namespace opscope {
namespace {

namespace dom = simdjson::dom;
using Value = simdjson::simdjson_result<dom::element>;

/// Returns a member's value as valid JSON, repaired if need be. The result is empty if there is no such member or it
/// makes no sense.
std::string memberText(std::string_view json, std::string_view key)
{
    const std::size_t start = findMember(json, key);
    if (start == json::kNowhere || start == json.size())
        return {};
    const json::Scan scan = json::scanValue(json, start);
    if (scan.outcome == json::Scan::Outcome::Valid)
        return std::string(json.substr(start, scan.end - start));

    std::string repaired;
    Notes alreadyNoted;
    if (json[start] == '{' || json[start] == '[')
        json::repairEvent(json.substr(start), 0, repaired, alreadyNoted);
    return repaired;
}

/// Returns a member that is an object as it is written, as far as it is valid. It is none if there is no such member.
std::optional<std::string> objectText(std::string_view json, std::string_view key)
{
    const std::size_t start = findMember(json, key);
    if (start == json::kNowhere || !json.substr(start).starts_with('{'))
        return std::nullopt;
    return std::string(json.substr(start, json::scanValue(json, start).end - start));
}

/// Returns the integer in `value`. It is none if there is none or it is negative, which no member of a header may be.
std::optional<std::int64_t> countOf(Value value)
{
    const std::optional<std::int64_t> count = json::integerIn(value);
    return count.value_or(0) < 0 ? std::nullopt : count;
}

std::string textOf(Value value)
{
    std::string_view content;
    return value.get(content) == simdjson::SUCCESS ? std::string(content) : std::string();
}

TraceHeader::StatedGpu gpuOf(dom::element stated)
{
    const auto count = [&](std::string_view key) { return countOf(stated[key]).value_or(0); };
    // CUDA and ROCm have different names for the shared memory.
    const std::int64_t sharedBytes =
        std::max(count("sharedMemPerMultiprocessor"), count("maxSharedMemoryPerMultiProcessor"));
    return {textOf(stated["name"]),
            {.memoryBytes = count("totalGlobalMem"),
             .major = count("computeMajor"),
             .minor = count("computeMinor"),
             .multiprocessors = count("numSms"),
             .threadsPerMultiprocessor = count("maxThreadsPerMultiprocessor"),
             .sharedMemoryBytesPerMultiprocessor = sharedBytes,
             .warpSize = count("warpSize")}};
}

} // namespace

std::size_t findMember(std::string_view json, std::string_view key, std::size_t from)
{
    const std::string quoted = fmt::format("\"{}\"", key);
    for (std::size_t at = json.find(quoted, from); at != json::kNowhere; at = json.find(quoted, at + 1)) {
        const std::size_t colon = json::skipBlanks(json, at + quoted.size());
        if (json.substr(colon).starts_with(':'))
            return json::skipBlanks(json, colon + 1);
    }
    return json::kNowhere;
}

TraceHeader parseTraceHeader(std::string_view json)
{
    dom::parser parser;
    const auto member = [&](std::string_view key) -> Value { return json::parse(parser, memberText(json, key)); };

    TraceHeader header;
    header.baseNanos = countOf(member("baseTimeNanoseconds")).value_or(0);
    header.host = textOf(member("host_name"));

    Value job = member("distributedInfo");
    header.rank = countOf(job["rank"]);
    header.worldSize = countOf(job["world_size"]).value_or(0);

    if (dom::array gpus; member("deviceProperties").get(gpus) == simdjson::SUCCESS) {
        std::int64_t position = 0;
        for (const dom::element gpu : gpus) {
            header.gpus[countOf(gpu["id"]).value_or(position)] = gpuOf(gpu);
            ++position;
        }
    }

    header.exportTables = objectText(json, "opscope");
    header.recorderData = objectText(json, kRecorderDataName);
    return header;
}

} // namespace opscope
