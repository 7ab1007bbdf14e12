#include "readers/xspace/xspace_reader.h"

#include "base/unicode.h"
#include "base/units.h"
#include "readers/protobuf/wire_stream.h"
#include "readers/recorder/recorder_data.h"
#include "readers/xspace/plane_lines.h"
#include "readers/xspace/xspace_keys.h"

#include <bit>

namespace opscope {
namespace {

using xspace::LineSlices;
using xspace::Stat;

class XSpaceReader {
public:
    XSpaceReader(Events& events, HloModules& modules, const ReadSettings& settings)
        : m_events(events), m_builder(events.builder), m_modules(modules), m_settings(settings)
    {
    }

    std::optional<std::string> recorderData;

    void readPlane(InputStream& stream, std::int64_t endOffset)
    {
        const xspace::PlaneOutline outline = xspace::outlinePlane(stream, endOffset);
        const wire::Message plane(outline.otherFields);
        m_kinds = {};
        const auto forEach = [&](int number, auto use) {
            for (const wire::Field& field : plane) {
                if (field.number == number)
                    use(field);
            }
        };
        forEach(pb::XPlane::kStatMetadataFieldNumber, [&](const wire::Field& field) {
            const wire::Entry entry(field);
            const std::string_view name = entry.value.message()[pb::XStatMetadata::kNameFieldNumber].bytes;
            m_kinds.stats[entry.key.value] = {name, keysOfArgument(name)};
        });
        forEach(pb::XPlane::kEventMetadataFieldNumber,
                [&](const wire::Field& field) { readEventKind(wire::Entry(field)); });
        Gpu gpu;
        forEach(pb::XPlane::kStatsFieldNumber, [&](const wire::Field& field) { readPlaneStat(parseStat(field), gpu); });
        m_events.processes.push_back(
            {.name = m_builder.intern(plane[pb::XPlane::kNameFieldNumber].bytes),
             .gpu = gpu.major > 0 || gpu.model || gpu.statedTeraflops > 0 ? m_builder.gpu(gpu) : GpuId()});
        for (const LineSlices& line : xspace::readLines(stream, outline, m_kinds, m_events, m_settings))
            m_lines.push_back(line);
    }

    /// Puts all slices on one clock. Until the bases of all lines are known, a slice's start counts from its line's
    /// base.
    void finish()
    {
        std::optional<std::int64_t> least;
        for (const LineSlices& line : m_lines)
            least = std::min(least.value_or(line.baseNanos), line.baseNanos);
        for (const LineSlices& line : m_lines) {
            Wide shift = (Wide{line.baseNanos} - *least) * 1000;
            if (shift > kLongestTicks / 2) {
                m_builder.notes().add("the clock of a line is weeks from the others'; its durations are kept and it is "
                                      "drawn from the start");
                shift = 0;
            }
            for (const SliceId slice : line.slices)
                m_builder.setStart(slice, m_events.slices.start[slice] + static_cast<Ticks>(shift));
        }
        const bool basesAreEpoch = least.value_or(0) >= m_startNanos / 2;
        m_events.clock = {units::kPicosPerMicro, (Wide{least.value_or(0)} + (basesAreEpoch ? 0 : m_startNanos)) * 1000};
    }

private:
    Stat parseStat(const wire::Field& message) const
    {
        Stat stat;
        m_kinds.parseStat(message, stat);
        return stat;
    }

    /// Returns the rate that the stat holds, or 0 unless it is a plausible number.
    static double rateOf(const Stat& stat)
    {
        constexpr double kLargestRate = 1e18;
        const bool isDouble = stat.value.number == pb::XStat::kDoubleValueFieldNumber;
        const double rate =
            isDouble ? std::bit_cast<double>(stat.value.value) : static_cast<double>(stat.value.integer());
        return !stat.text && rate >= 1 && rate < kLargestRate ? rate : 0;
    }

    void readPlaneStat(const Stat& stat, Gpu& gpu)
    {
        constexpr double kBytesPerGb = 1e9;
        const std::string_view name = stat.kind->name;
        if (name == "profile_start_time")
            m_startNanos = stat.value.integer();
        else if (name == kRecorderDataName && stat.text)
            recorderData = *stat.text;
        else if (name == "compute_cap_major")
            gpu.major = stat.value.integer();
        else if (name == "compute_cap_minor")
            gpu.minor = stat.value.integer();
        else if (name == "core_count")
            gpu.multiprocessors = stat.value.integer();
        else if (name == "memory_size")
            gpu.memoryBytes = stat.value.integer();
        else if ((name == "gpu_device_name" || name == "device_type_string") && stat.text && !gpu.model)
            gpu.model = m_builder.intern(*stat.text);
        else if (name == "peak_teraflops_per_second")
            gpu.statedTeraflops = rateOf(stat);
        else if (name == "peak_hbm_bw_gigabytes_per_second")
            gpu.statedGbPerSecond = rateOf(stat);
        else if (name == "memory_bandwidth")
            gpu.statedGbPerSecond = rateOf(stat) / kBytesPerGb;
    }

    static std::int64_t hbmBytesIn(const wire::Message& breakdown)
    {
        using Access = pb::MemoryAccessBreakdown::Access;
        constexpr std::uint64_t kHbm = 1;
        Wide bytes = 0;
        for (const wire::Field& field : breakdown) {
            const wire::Message access = field.message();
            if (access[Access::kMemorySpaceFieldNumber].value == kHbm)
                bytes += access[Access::kBytesAccessedFieldNumber].value;
        }
        return static_cast<std::int64_t>(std::min<Wide>(bytes, std::numeric_limits<std::int64_t>::max()));
    }

    void readEventKind(const wire::Entry& entry)
    {
        const wire::Message metadata = entry.value.message();
        const std::string_view name = metadata[pb::XEventMetadata::kNameFieldNumber].bytes;
        std::optional<std::string_view> displayName;
        std::optional<std::int64_t> hbmBytes;
        std::vector<Stat> stats;
        for (const wire::Field& field : metadata) {
            if (field.number == pb::XEventMetadata::kDisplayNameFieldNumber)
                displayName = field.bytes;
            if (field.number != pb::XEventMetadata::kStatsFieldNumber)
                continue;
            stats.push_back(parseStat(field));
            if (stats.back().kind->name == "Hlo Proto")
                m_modules.add(name, stats.back().value.message());
            else if (stats.back().kind->name == "memory_access_breakdown")
                hbmBytes = hbmBytesIn(stats.back().value.message());
        }

        // Any damage has thrown by this point, so nothing can leave these facts unfinished.
        xspace::EventKind& kind = m_kinds.events[entry.key.value];
        kind.name = m_builder.intern(name);
        if (displayName)
            m_events.facts.add(xspace::kDisplayName.id, m_builder.intern(*displayName).index);
        if (hbmBytes)
            m_events.facts.add(xspace::kHbmBytes.id, *hbmBytes);
        for (const Stat& stat : stats)
            addFacts(stat, m_builder, m_events.facts);
        kind.facts = m_events.facts.finish();
        if (m_settings.keepArguments)
            kind.arguments = argumentsOf({}, stats);
    }

    Events& m_events;
    ProfileBuilder& m_builder;
    HloModules& m_modules;
    const ReadSettings& m_settings;
    /// Holds the kinds of the plane that is being read.
    xspace::PlaneKinds m_kinds;
    std::vector<LineSlices> m_lines;
    std::int64_t m_startNanos = 0;
};

} // namespace

XSpaceHeader readXSpace(InputStream& stream, Events& events, HloModules& modules, const ReadSettings& settings)
{
    XSpaceReader reader(events, modules, settings);
    Notes& notes = events.builder.notes();
    std::string host;
    const auto readPlane = [&](std::int64_t endOffset) { reader.readPlane(stream, endOffset); };
    const auto readMessage = [&](const wire::Field& field) {
        const auto quoted = [&] { return unicode::shortened(unicode::repairedUtf8(field.bytes), 500); };
        if (field.number == pb::XSpace::kErrorsFieldNumber)
            notes.add("the profiler reported an error: " + quoted());
        else if (field.number == pb::XSpace::kWarningsFieldNumber)
            notes.add("the profiler warned: " + quoted());
        else if (field.number == pb::XSpace::kHostnamesFieldNumber && host.empty())
            host = quoted();
    };
    wire::streamFields(stream, notes, readMessage, {pb::XSpace::kPlanesFieldNumber, readPlane});
    reader.finish();
    return {host, std::move(reader.recorderData)};
}

} // namespace opscope
