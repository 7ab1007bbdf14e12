#include "readers/xspace/xspace_reader.h"

#include "base/json_writer.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/units.h"
#include "readers/protobuf/wire_stream.h"
#include "readers/xspace/xspace_keys.h"
#include "xspace.pb.h"

#include <fmt/format.h>

#include <bit>

namespace opscope {
namespace {

constexpr std::size_t kArgumentBlockBytes = std::size_t{128} << 10;

struct StatKind {
    std::string_view name;
    KeysOfArgument keys;
};

using Fact = std::pair<KeyId, std::int64_t>;

/// What all events with one metadata id share.
struct EventKind {
    StringId name;
    std::vector<Fact> facts;
    /// A JSON object, or empty.
    std::string arguments;
};

class XSpaceReader {
public:
    XSpaceReader(Events& events, HloModules& modules, bool keepArguments)
        : m_events(events), m_builder(events.builder), m_modules(modules), m_keepArguments(keepArguments)
    {
    }

    void readPlane(const wire::Message& plane)
    {
        m_statKinds.clear();
        m_eventKinds.clear();
        const auto forEach = [&](int number, auto use) {
            for (const wire::Field& field : plane) {
                if (field.number == number && (!field.cut || number == pb::XPlane::kLinesFieldNumber))
                    use(field);
            }
        };
        forEach(pb::XPlane::kStatMetadataFieldNumber, [&](const wire::Field& field) {
            const wire::Entry entry(field);
            const std::string_view name = entry.value.message()[pb::XStatMetadata::kNameFieldNumber].bytes;
            m_statKinds[entry.key.value] = {name, keysOfArgument(name)};
        });
        forEach(pb::XPlane::kEventMetadataFieldNumber,
                [&](const wire::Field& field) { readEventKind(wire::Entry(field)); });
        Gpu gpu;
        forEach(pb::XPlane::kStatsFieldNumber, [&](const wire::Field& field) { readPlaneStat(parseStat(field), gpu); });
        m_events.processes.push_back(
            {.name = m_builder.intern(plane[pb::XPlane::kNameFieldNumber].bytes),
             .gpu = gpu.major > 0 || gpu.model || gpu.statedTeraflops > 0 ? m_builder.gpu(gpu) : GpuId()});
        forEach(pb::XPlane::kLinesFieldNumber, [&](const wire::Field& field) { readLine(field.message()); });
    }

    /// Events hold offsets from their line's base until all bases are known.
    void finish()
    {
        m_builder.addArguments(m_packer.finish());
        std::optional<std::int64_t> least;
        for (const Line& line : m_lines)
            least = std::min(least.value_or(line.baseNanos), line.baseNanos);
        for (const Line& line : m_lines) {
            Wide shift = (Wide{line.baseNanos} - *least) * 1000;
            if (shift > kLongestTicks / 2) {
                m_builder.notes().add("the clock of a line is weeks from the others'; its durations are kept and it is "
                                      "drawn from the start");
                shift = 0;
            }
            for (const RunId run : line.runs)
                m_builder.setStart(run, m_events.runs.start[run] + static_cast<Ticks>(shift));
        }
        const bool basesAreEpoch = least.value_or(0) >= m_startNanos / 2;
        m_events.clock = {units::kPicosPerMicro, (Wide{least.value_or(0)} + (basesAreEpoch ? 0 : m_startNanos)) * 1000};
    }

private:
    struct Stat {
        StatKind kind;
        wire::Field value;
        /// For a string, or a reference to one.
        std::optional<std::string_view> text;
    };
    struct Line {
        std::int64_t baseNanos = 0;
        IdRange<RunId> runs;
    };

    StatKind statKind(std::uint64_t id) const
    {
        const auto found = m_statKinds.find(id);
        return found == m_statKinds.end() ? StatKind() : found->second;
    }

    Stat parseStat(const wire::Field& message) const
    {
        std::uint64_t id = 0;
        Stat stat;
        for (const wire::Field& field : message.message()) {
            if (field.number == pb::XStat::kMetadataIdFieldNumber)
                id = field.value;
            else
                stat.value = field;
        }
        stat.kind = statKind(id);
        if (stat.value.number == pb::XStat::kStrValueFieldNumber)
            stat.text = stat.value.bytes;
        else if (stat.value.number == pb::XStat::kRefValueFieldNumber)
            stat.text = statKind(stat.value.value).name;
        return stat;
    }

    /// It is 0 unless the stat is a plausible number.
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
        const std::string_view name = stat.kind.name;
        if (name == "profile_start_time")
            m_startNanos = stat.value.integer();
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

    /// Keeps the stat in each form in which a mapping has asked for it.
    void addFacts(const Stat& stat, std::vector<Fact>& facts)
    {
        const KeysOfArgument keys = stat.kind.keys;
        const bool isInteger = stat.value.number == pb::XStat::kUint64ValueFieldNumber ||
                               stat.value.number == pb::XStat::kInt64ValueFieldNumber;
        if (!keys.isWanted() || (!isInteger && !stat.text))
            return;
        if (keys.text != kNoKey) {
            const StringId text =
                stat.text ? m_builder.intern(*stat.text) : m_builder.intern(std::to_string(stat.value.integer()));
            facts.emplace_back(keys.text, text.index);
        }
        const std::optional<std::int64_t> number = stat.text ? text::toInteger(*stat.text) : stat.value.integer();
        if (keys.number != kNoKey && number)
            facts.emplace_back(keys.number, *number);
    }

    /// The members of `shared`, which may be empty, and then the stats, as a JSON object. It is empty if there are
    /// none.
    static std::string argumentsOf(std::string_view shared, const std::vector<Stat>& stats)
    {
        if (stats.empty())
            return std::string(shared);
        std::string object;
        JsonWriter json(object);
        json.beginObjectWith(shared.empty() ? "{}" : shared);
        for (const Stat& stat : stats) {
            if (stat.value.number == pb::XStat::kBytesValueFieldNumber)
                continue;
            json.key(stat.kind.name);
            if (stat.text)
                json.string(*stat.text);
            else if (stat.value.number == pb::XStat::kDoubleValueFieldNumber)
                json.string(fmt::to_string(std::bit_cast<double>(stat.value.value)));
            else if (stat.value.number == pb::XStat::kUint64ValueFieldNumber)
                json.raw(fmt::format_int(stat.value.value).c_str());
            else
                json.integer(stat.value.integer());
        }
        json.endObject();
        return object == "{}" ? "" : object;
    }

    ArgumentsId storeArguments(std::string_view object)
    {
        if (object.empty())
            return {};
        const ArgumentsId id(m_builder.profile().arguments.nextIndex() + m_packer.add(object));
        if (m_packer.pendingBytes() > kArgumentBlockBytes)
            m_builder.addArguments(m_packer.finish());
        return id;
    }

    void readEventKind(const wire::Entry& entry)
    {
        const wire::Message metadata = entry.value.message();
        const std::string_view name = metadata[pb::XEventMetadata::kNameFieldNumber].bytes;
        EventKind& kind = m_eventKinds[entry.key.value];
        kind.name = m_builder.intern(name);
        m_stats.clear();
        for (const wire::Field& field : metadata) {
            if (field.number == pb::XEventMetadata::kDisplayNameFieldNumber)
                kind.facts.emplace_back(xspace::kDisplayName.id, m_builder.intern(field.bytes).index);
            if (field.number != pb::XEventMetadata::kStatsFieldNumber)
                continue;
            const Stat stat = parseStat(field);
            if (stat.kind.name == "Hlo Proto")
                m_modules.add(name, stat.value.message());
            addFacts(stat, kind.facts);
            m_stats.push_back(stat);
        }
        if (m_keepArguments)
            kind.arguments = argumentsOf({}, m_stats);
    }

    void readLine(const wire::Message& line)
    {
        std::int64_t id = 0;
        std::int64_t baseNanos = 0;
        std::string_view name;
        for (const wire::Field& field : line) {
            if (field.number == pb::XLine::kIdFieldNumber)
                id = field.integer();
            else if (field.number == pb::XLine::kTimestampNsFieldNumber)
                baseNanos = field.integer();
            else if (field.number == pb::XLine::kNameFieldNumber ||
                     (name.empty() && field.number == pb::XLine::kDisplayNameFieldNumber))
                name = field.bytes;
        }
        const LaneId lane = m_events.addLane(
            {static_cast<std::uint32_t>(m_events.processes.size() - 1), m_builder.intern(std::to_string(id))},
            m_builder.intern(name));
        const std::uint32_t first = m_events.slices().last;
        for (const wire::Field& field : line) {
            try {
                if (field.number == pb::XLine::kEventsFieldNumber && !field.cut)
                    readEvent(lane, field.message());
            } catch (const wire::Damaged&) {
                m_builder.notes().add("a damaged event was left out");
            }
        }
        if (first != m_events.slices().last)
            m_lines.push_back({baseNanos, {first, m_events.slices().last}});
    }

    void readEvent(LaneId lane, const wire::Message& event)
    {
        m_builder.progress().check();
        Run run{.lane = lane};
        std::uint64_t kindId = 0;
        m_stats.clear();
        for (const wire::Field& field : event) {
            if (field.number == pb::XEvent::kMetadataIdFieldNumber)
                kindId = field.value;
            else if (field.number == pb::XEvent::kOffsetPsFieldNumber)
                run.start = field.integer();
            else if (field.number == pb::XEvent::kDurationPsFieldNumber)
                run.duration = field.integer();
            else if (field.number == pb::XEvent::kStatsFieldNumber)
                m_stats.push_back(parseStat(field));
            else if (field.number == pb::XEvent::kNumOccurrencesFieldNumber)
                return m_builder.notes().add("an event that sums many occurrences has no time, and was left out");
        }
        if (run.start > kLongestTicks / 4 || run.start < -kLongestTicks / 4 || run.duration > kLongestTicks / 4)
            return m_builder.notes().add("an event with a time of more than six days was left out");
        if (run.duration < 0)
            m_builder.notes().add(repairs::kNegativeDuration);
        run.duration = std::max<Ticks>(run.duration, 0);

        const auto known = m_eventKinds.find(kindId);
        if (known == m_eventKinds.end())
            m_builder.notes().add("an event whose name the file lacks is drawn without one");
        const EventKind& kind = known == m_eventKinds.end() ? m_nameless : known->second;
        run.name = kind.name;
        m_facts = kind.facts;
        for (const Stat& stat : m_stats)
            addFacts(stat, m_facts);
        for (const auto& [key, value] : m_facts)
            m_events.facts.add(key, value);
        if (m_keepArguments)
            run.arguments = storeArguments(argumentsOf(kind.arguments, m_stats));
        m_events.addSlice(run, {}, m_events.facts.finish());
    }

    Events& m_events;
    ProfileBuilder& m_builder;
    HloModules& m_modules;
    bool m_keepArguments;
    absl::flat_hash_map<std::uint64_t, StatKind> m_statKinds;
    absl::flat_hash_map<std::uint64_t, EventKind> m_eventKinds;
    const EventKind m_nameless;
    std::vector<Line> m_lines;
    std::int64_t m_startNanos = 0;
    ArgumentStore::Packer m_packer;
    std::vector<Stat> m_stats;
    std::vector<Fact> m_facts;
};

} // namespace

std::string readXSpace(InputStream& stream, Events& events, HloModules& modules, const ReadSettings& settings)
{
    XSpaceReader reader(events, modules, settings.keepArguments);
    Notes& notes = events.builder.notes();
    std::string host;
    wire::streamFields(stream, notes, [&](const wire::Field& field) {
        const auto quoted = [&] { return unicode::shortened(unicode::repairedUtf8(field.bytes), 500); };
        if (field.number == pb::XSpace::kPlanesFieldNumber)
            reader.readPlane(field.message());
        else if (field.number == pb::XSpace::kErrorsFieldNumber)
            notes.add("the profiler reported an error: " + quoted());
        else if (field.number == pb::XSpace::kWarningsFieldNumber)
            notes.add("the profiler warned: " + quoted());
        else if (field.number == pb::XSpace::kHostnamesFieldNumber && host.empty())
            host = quoted();
    });
    reader.finish();
    return host;
}

} // namespace opscope
