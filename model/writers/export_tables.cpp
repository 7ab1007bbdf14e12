#include "writers/export_tables.h"

#include "base/units.h"
#include "profile/export_format.h"

#include <algorithm>

namespace opscope {
namespace {

/// A table holds this value in place of an absent number, such as that of a row, a step or a time.
constexpr std::int64_t kAbsent = -1;

void writeRow(JsonWriter& json, const std::vector<std::int64_t>& values)
{
    json.beginArray();
    for (const std::int64_t value : values)
        json.integer(value);
    json.endArray();
}

/// Gathers the rows of one table, and numbers them in the order of first use. Tables refer to each other and so grow
/// side by side, which is why each keeps its own text.
template <class IdType>
class ExportTable {
public:
    explicit ExportTable(std::size_t size) : m_numbers(size, kAbsent), m_json(m_text) { m_json.beginArray(); }

    bool lacks(IdType id) const { return id && m_numbers[id] == kAbsent; }
    std::int64_t operator[](IdType id) const { return id ? m_numbers[id] : kAbsent; }

    void add(IdType id, std::string_view text)
    {
        m_numbers[id] = m_count++;
        m_json.string(text);
    }

    void add(IdType id, const std::vector<std::int64_t>& values)
    {
        m_numbers[id] = m_count++;
        writeRow(m_json, values);
    }

    /// Ends the table, and returns it as a JSON array.
    std::string_view finish()
    {
        m_json.endArray();
        return m_text;
    }

private:
    Column<IdType, std::int32_t> m_numbers;
    std::int32_t m_count = 0;
    std::string m_text;
    JsonWriter m_json;
};

/// Returns whichever of `id` and its ancestors in `nodes` are not in `table` yet, the outermost first.
template <class IdType, class Nodes>
std::vector<IdType> missingAncestry(const ExportTable<IdType>& table, const Nodes& nodes, IdType id)
{
    std::vector<IdType> missing;
    for (IdType at = id; table.lacks(at); at = nodes[at].parent)
        missing.push_back(at);
    std::reverse(missing.begin(), missing.end());
    return missing;
}

/// Holds the tables that ops and devices refer to. Each `number` adds its id's row if that is missing, and returns the
/// row's position.
class Tables {
public:
    explicit Tables(const Profile& profile)
        : strings(profile.strings.size()), lists(profile.lists.size()), paths(profile.paths.size()),
          stacks(profile.stacks.size()), m_profile(profile)
    {
    }

    std::int64_t number(StringId id)
    {
        if (strings.lacks(id))
            strings.add(id, m_profile.strings[id]);
        return strings[id];
    }

    std::int64_t number(ListId id)
    {
        if (lists.lacks(id)) {
            std::vector<std::int64_t> members;
            for (const StringId member : m_profile.list(id))
                members.push_back(number(member));
            lists.add(id, members);
        }
        return lists[id];
    }

    std::int64_t number(PathId id)
    {
        for (const PathId missing : missingAncestry(paths, m_profile.paths, id)) {
            const Path& path = m_profile.paths[missing];
            paths.add(missing, std::vector{paths[path.parent], number(path.part)});
        }
        return paths[id];
    }

    std::int64_t number(StackId id)
    {
        for (const StackId missing : missingAncestry(stacks, m_profile.stacks, id)) {
            const Stack& stack = m_profile.stacks[missing];
            const Frame& frame = m_profile.frames[stack.frame];
            stacks.add(missing, {stacks[stack.parent], number(frame.file), number(frame.function), number(frame.source),
                                 frame.line});
        }
        return stacks[id];
    }

    ExportTable<StringId> strings;
    ExportTable<ListId> lists;
    ExportTable<PathId> paths;
    ExportTable<StackId> stacks;

private:
    const Profile& m_profile;
};

Gradient gradientOf(const Op& op)
{
    if (op.forward)
        return Gradient::ForwardStack;
    return op.gradient ? Gradient::OwnStack : Gradient::No;
}

std::vector<std::int64_t> deviceRow(const Profile& profile, const Device& device, Tables& tables)
{
    std::vector<std::int64_t> row{tables.number(device.name), tables.number(device.title),
                                  tables.number(device.accelerator), tables.number(profile.ranks[device.rank].name),
                                  static_cast<std::int64_t>(device.role)};
    if (device.gpu) {
        const Gpu& gpu = profile.gpus[device.gpu];
        row.insert(row.end(), {tables.number(gpu.model), gpu.memoryBytes, gpu.major, gpu.minor, gpu.multiprocessors,
                               gpu.threadsPerMultiprocessor, gpu.sharedMemoryBytesPerMultiprocessor, gpu.warpSize});
    }
    return row;
}

std::vector<std::int64_t> detailsRow(const Profile& profile, const SliceDetails& details, Tables& tables)
{
    const StringId shapes = details.signature ? profile.signatures[details.signature].shapesText : StringId();
    std::vector<std::int64_t> row{tables.number(shapes), tables.number(details.kernelName)};
    if (details.launchConfig) {
        const LaunchConfig& config = profile.launchConfigs[details.launchConfig];
        row.insert(row.end(), config.grid.begin(), config.grid.end());
        row.insert(row.end(), config.block.begin(), config.block.end());
        row.insert(row.end(),
                   {config.registersPerThread.value_or(kAbsent), config.sharedMemoryBytes.value_or(kAbsent)});
    }
    return row;
}

void writeOpRecords(const Profile& profile, const ExportTable<OpId>& ops, const Period& period, JsonWriter& json,
                    Sink& sink)
{
    json.newLine().key("tallies").beginArray();
    for (const OpRecord& record : profile.opRecords) {
        if (ops.lacks(record.op) || !period.holds(record))
            continue;
        const std::int64_t step = record.step ? profile.steps[record.step].number : kAbsent;
        const Ticks time = record.device ? record.time : kAbsent;
        writeRow(json, {ops[record.op], step, record.runCount, record.requestedBytes, record.peakBytes,
                        record.residualBytes, record.outputBytes, time});
        sink.drain();
    }
    json.endArray();
}

} // namespace

void writeExportTables(const Profile& profile, const ExportedRows& rows, const Period& period, JsonWriter& json,
                       Sink& sink)
{
    Tables tables(profile);
    ExportTable<OpId> opTable(profile.ops.size());
    for (const OpId id : rows.ops) {
        const Op& op = profile.ops[id];
        const std::int64_t recordedSteps = period.step() ? 1 : op.recordedSteps;
        opTable.add(id,
                    {tables.number(op.path), tables.number(op.type), tables.number(profile.codeStack(id)),
                     tables.number(op.devices), tables.number(op.extraTypes), static_cast<std::int64_t>(gradientOf(op)),
                     recordedSteps, op.parameters, op.flopsPerRun, static_cast<std::int64_t>(op.role)});
    }
    ExportTable<DeviceId> deviceTable(profile.devices.size());
    for (const DeviceId id : rows.devices)
        deviceTable.add(id, deviceRow(profile, profile.devices[id], tables));
    ExportTable<DetailsId> detailsTable(profile.sliceDetails.size());
    for (const DetailsId id : rows.details)
        detailsTable.add(id, detailsRow(profile, profile.sliceDetails[id], tables));

    json.key("opscope").beginObject();
    json.key("version").integer(kExportVersion);
    json.key("ticks_per_micro").integer(profile.ticksPerMicro);
    json.key("origin").string(units::exactMicros(exportedOrigin(profile), profile.ticksPerMicro));
    json.key("epoch").string(units::exactMicros(profile.origin - exportedOrigin(profile), profile.ticksPerMicro));
    json.key("runs_python").boolean(profile.runsPython);
    json.key("autograd_threads").boolean(profile.hasAutogradThreads);
    json.key("mean").string(profile.mean == Mean::PerOp ? "per_op" : "per_step");
    json.key("producer").string(profile.producer);
    const auto writeTable = [&](std::string_view name, auto& table) {
        json.newLine().key(name).raw(table.finish());
        sink.drain();
    };
    writeTable("strings", tables.strings);
    writeTable("lists", tables.lists);
    writeTable("paths", tables.paths);
    writeTable("stacks", tables.stacks);
    writeTable("ops", opTable);
    writeTable("devices", deviceTable);
    writeTable("details", detailsTable);
    writeOpRecords(profile, opTable, period, json, sink);
    json.endObject();
}

} // namespace opscope
