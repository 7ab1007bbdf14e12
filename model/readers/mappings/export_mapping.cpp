#include "base/text.h"
#include "base/units.h"
#include "profile/export_format.h"
#include "readers/mappings/mappings.h"
#include "readers/trace/marks.h"

#include <fmt/format.h>
#include <simdjson.h>

/// Reads back what `writeTimeline` wrote; docs/formats.md describes the tables.
namespace opscope {
namespace {

namespace dom = simdjson::dom;

struct BadTable : std::exception {};

/// -1 stands for none.
template <class IdType>
IdType lookUp(const std::vector<IdType>& table, std::int64_t index)
{
    if (index < -1 || index >= static_cast<std::int64_t>(table.size()))
        throw BadTable();
    return index < 0 ? IdType() : table[static_cast<std::size_t>(index)];
}

/// The numbers of one table row. Missing ones are 0.
class Row {
public:
    explicit Row(dom::array row)
    {
        for (const std::int64_t value : row)
            m_values.push_back(value);
    }
    std::int64_t operator[](std::size_t column) const { return column < m_values.size() ? m_values[column] : 0; }
    const std::vector<std::int64_t>& all() const { return m_values; }

private:
    std::vector<std::int64_t> m_values;
};

class ExportMapping {
public:
    explicit ExportMapping(Events& events) : m_events(events), m_builder(events.builder), m_profile(m_builder.draft())
    {
    }

    /// Changes nothing that a generic reading would mind, so it may fail.
    void readTables(dom::element tables)
    {
        if (const std::int64_t version = tables["version"]; version > kExportVersion)
            throw FileError(fmt::format("it was exported by a later opscope, in format version {}", version));
        for (const std::string_view text : tables["strings"].get_array())
            m_strings.push_back(m_builder.intern(text));
        const auto forEachRow = [&](const char* table, auto use) {
            for (const dom::array row : tables[table].get_array())
                use(Row(row));
        };
        forEachRow("lists", [&](const Row& row) {
            std::vector<StringId> members;
            for (const std::int64_t index : row.all())
                members.push_back(string(index));
            m_lists.push_back(m_builder.list(members));
        });
        forEachRow("paths",
                   [&](const Row& row) { m_paths.push_back(m_builder.path(lookUp(m_paths, row[0]), string(row[1]))); });
        forEachRow("stacks", [&](const Row& row) {
            const Frame frame{string(row[1]), string(row[2]), string(row[3]), static_cast<std::int32_t>(row[4])};
            m_stacks.push_back(m_builder.stack(lookUp(m_stacks, row[0]), m_builder.frame(frame)));
        });
        forEachRow("ops", [&](const Row& row) {
            const auto gradient = static_cast<Gradient>(row[5]);
            m_ops.push_back(
                {.path = lookUp(m_paths, row[0]),
                 .type = string(row[1]),
                 .stack = lookUp(m_stacks, row[2]),
                 .forward = gradient == Gradient::ForwardStack ? OpId(m_profile.ops.size() + m_ops.size()) : OpId(),
                 .devices = lookUp(m_lists, row[3]),
                 .extraTypes = lookUp(m_lists, row[4]),
                 .recordedSteps = static_cast<std::uint32_t>(row[6]),
                 .parameters = row[7],
                 .flopsPerRun = row[8],
                 .gradient = gradient != Gradient::No});
            if (!m_ops.back().path || !m_ops.back().type)
                throw BadTable();
        });
        forEachRow("devices", [&](const Row& row) {
            if (row[4] < 0 || row[4] > static_cast<std::int64_t>(DeviceRole::Other))
                throw BadTable();
            m_devices.push_back(
                {string(row[0]), string(row[1]), string(row[2]), string(row[3]), static_cast<DeviceRole>(row[4])});
        });
        forEachRow("tallies", [&](const Row& row) {
            if (row[0] < 0 || row[0] >= static_cast<std::int64_t>(m_ops.size()))
                throw BadTable();
            m_tallies.push_back(row);
        });
        m_ticksPerMicro = tables["ticks_per_micro"];
        if (m_ticksPerMicro != 1 && m_ticksPerMicro != 1000 && m_ticksPerMicro != 1'000'000)
            throw BadTable();
        if (std::string_view origin; tables["origin"].get(origin) == simdjson::SUCCESS)
            m_originPicos = units::parseMicros(origin);
        m_profile.mean = std::string_view(tables["mean"]) == "per_op" ? Mean::PerOp : Mean::PerStep;
        m_profile.producer = fmt::format("{}, exported by opscope", text::before(tables["producer"], ", exported"));
    }

    void apply()
    {
        m_profile.stacksHint = "The recording that this was exported from has no Python stacks.";
        returnToWholeMicros();
        m_firstOp = m_profile.ops.size();
        m_profile.ops.insert(m_profile.ops.end(), m_ops.begin(), m_ops.end());
        std::vector<DeviceId> devices;
        for (const Device& device : m_devices)
            devices.push_back(m_builder.addDevice(device, m_events.clock));
        for (const LaneId lane : m_events.lanes()) {
            const std::int64_t process = text::toInteger(m_builder[m_events.process(lane).id]).value_or(0);
            if (process >= 1 && process <= static_cast<std::int64_t>(devices.size()))
                m_events.lane(lane).device = devices[static_cast<std::size_t>(process - 1)];
        }
        m_events.placeOtherLanes(DeviceRole::Other);
        for (const RunId run : m_events.slices())
            mapSlice(run);
        for (const Row& row : m_tallies) {
            // All devices of one file share its clock, so any of them can vouch for the time.
            const bool isTimed = m_originPicos && row[7] >= 0 && !devices.empty();
            m_profile.tallies.push_back({op(row[0]), step(row[1]), isTimed ? devices[0] : DeviceId(),
                                         isTimed ? onFilesClock(row[7]) : 0, row[2], row[3], row[4], row[5], row[6]});
        }
        addFlows(m_events);
        addCounters(m_events, false);
    }

private:
    /// tfprof's mean rounds down to a tick, so the tick must be the one of the recording.
    void returnToWholeMicros()
    {
        constexpr Ticks kNanosPerMicro = 1000;
        if (m_ticksPerMicro != 1 || m_events.clock.ticksPerMicro != kNanosPerMicro)
            return;
        for (const RunId run : m_events.slices()) {
            m_events.runs.start[run] /= kNanosPerMicro;
            m_events.runs.duration[run] /= kNanosPerMicro;
        }
        for (Mark& mark : m_events.marks)
            mark.time /= kNanosPerMicro;
        m_events.clock.ticksPerMicro = 1;
    }

    /// From ticks since the start of the recording that was exported.
    Ticks onFilesClock(Ticks exported) const
    {
        const Wide picos =
            *m_originPicos + Wide{exported} * units::picosPerTick(m_ticksPerMicro) - m_events.clock.originPicos;
        return static_cast<Ticks>(std::clamp<Wide>(picos / units::picosPerTick(m_events.clock.ticksPerMicro),
                                                   std::numeric_limits<Ticks>::min(),
                                                   std::numeric_limits<Ticks>::max()));
    }

    StringId string(std::int64_t index) const { return lookUp(m_strings, index); }
    OpId op(std::int64_t index) const { return OpId(m_firstOp + static_cast<std::size_t>(index)); }
    StepId step(std::int64_t number) { return number < 0 ? StepId() : m_builder.step(number); }

    void mapSlice(RunId run)
    {
        Runs& runs = m_events.runs;
        const std::string_view category = m_builder[m_events.category(run)];
        const std::int64_t index = m_events.number(run, Key::ExportedOp).value_or(-1);
        const bool hasOp = index >= 0 && index < static_cast<std::int64_t>(m_ops.size());
        runs.op[run] = hasOp ? op(index) : OpId();
        runs.step[run] = step(m_events.number(run, Key::ExportedStep).value_or(-1));
        if (category == "python")
            runs.kind[run] = RunKind::PythonFrame;
        if (category == "python" || category == "drawn")
            return;
        if (!hasOp || (category != "cpu" && category != "accelerator"))
            return m_builder.notes().add(
                "a slice with a category or an op that the export lacks is drawn but not summed");
        runs.kind[run] = category == "cpu" ? RunKind::Cpu : RunKind::Accelerator;
        runs.counted[run] = m_events.number(run, Key::ExportedRuns).value_or(1) != 0 ? 1 : 0;
        const auto self = m_events.number(run, Key::ExportedSelf);
        const Wide ticks = self ? Wide{*self} * m_events.clock.ticksPerMicro / m_ticksPerMicro : runs.duration[run];
        runs.self[run] = static_cast<Ticks>(std::clamp<Wide>(ticks, 0, kLongestTicks));
    }

    Events& m_events;
    ProfileBuilder& m_builder;
    Profile& m_profile;
    std::vector<StringId> m_strings;
    std::vector<ListId> m_lists;
    std::vector<PathId> m_paths;
    std::vector<StackId> m_stacks;
    std::vector<Op> m_ops;
    std::vector<Device> m_devices;
    std::vector<Row> m_tallies;
    std::int64_t m_ticksPerMicro = 1;
    /// None in an export whose tallies have no times.
    std::optional<Wide> m_originPicos;
    std::size_t m_firstOp = 0;
};

bool readTables(ExportMapping& mapping, const std::string& header)
{
    try {
        dom::parser parser;
        mapping.readTables(parser.parse(header)["opscope"]);
        return true;
    } catch (const simdjson::simdjson_error&) {
        return false;
    } catch (const BadTable&) {
        return false;
    }
}

} // namespace

bool isExport(Events& events)
{
    return !events.opscopeHeader.empty();
}

void mapExport(Events& events)
{
    if (ExportMapping mapping(events); readTables(mapping, events.opscopeHeader))
        return mapping.apply();
    events.builder.notes().add("opscope's tables in this export are damaged, so it was read as a plain Chrome trace");
    mapGeneric(events);
}

} // namespace opscope
