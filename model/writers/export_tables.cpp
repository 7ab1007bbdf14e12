#include "writers/export_tables.h"

#include "base/units.h"
#include "profile/export_format.h"

#include <algorithm>

namespace opscope {
namespace {

/// What a table holds in place of a row's number, a step or a time that is absent.
constexpr std::int64_t kAbsent = -1;

void writeRow(JsonWriter& json, const std::vector<std::int64_t>& values)
{
    json.beginArray();
    for (const std::int64_t value : values)
        json.integer(value);
    json.endArray();
}

/// The rows of one table, numbered in the order of first use. Tables refer to each other and so grow side by side,
/// which is why each gathers its own text.
template <class IdType>
class Table {
public:
    explicit Table(std::size_t size) : m_numbers(size, kAbsent), m_json(m_text) { m_json.beginArray(); }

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

/// `id` and those of its ancestors in `nodes` that `table` lacks, outermost first.
template <class IdType, class Nodes>
std::vector<IdType> missingAncestry(const Table<IdType>& table, const Nodes& nodes, IdType id)
{
    std::vector<IdType> missing;
    for (IdType at = id; table.lacks(at); at = nodes[at].parent)
        missing.push_back(at);
    std::reverse(missing.begin(), missing.end());
    return missing;
}

/// The tables that ops and devices refer to. Each `number` adds its id's row if that is missing, and returns the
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

    Table<StringId> strings;
    Table<ListId> lists;
    Table<PathId> paths;
    Table<StackId> stacks;

private:
    const Profile& m_profile;
};

Gradient gradientOf(const Op& op)
{
    if (op.forward)
        return Gradient::ForwardStack;
    return op.gradient ? Gradient::OwnStack : Gradient::No;
}

void writeTallies(const Profile& profile, const Table<OpId>& ops, const Period& period, JsonWriter& json, Sink& sink)
{
    json.newLine().key("tallies").beginArray();
    for (const Tally& tally : profile.tallies) {
        if (ops.lacks(tally.op) || !period.holds(tally))
            continue;
        const std::int64_t step = tally.step ? profile.steps[tally.step].number : kAbsent;
        const Ticks time = tally.device ? tally.time : kAbsent;
        writeRow(json, {ops[tally.op], step, tally.runs, tally.requestedBytes, tally.peakBytes, tally.residualBytes,
                        tally.outputBytes, time});
        sink.drain();
    }
    json.endArray();
}

} // namespace

void writeExportTables(const Profile& profile, const std::vector<OpId>& ops, const std::vector<DeviceId>& devices,
                       const Period& period, JsonWriter& json, Sink& sink)
{
    Tables tables(profile);
    Table<OpId> opTable(profile.ops.size());
    for (const OpId id : ops) {
        const Op& op = profile.ops[id];
        const std::int64_t recordedSteps = period.step() ? 1 : op.recordedSteps;
        opTable.add(id, {tables.number(op.path), tables.number(op.type), tables.number(profile.codeStack(id)),
                         tables.number(op.devices), tables.number(op.extraTypes),
                         static_cast<std::int64_t>(gradientOf(op)), recordedSteps, op.parameters, op.flopsPerRun});
    }
    Table<DeviceId> deviceTable(profile.devices.size());
    for (const DeviceId id : devices) {
        const Device& device = profile.devices[id];
        deviceTable.add(id, {tables.number(device.name), tables.number(device.title), tables.number(device.accelerator),
                             tables.number(device.rank), static_cast<std::int64_t>(device.role)});
    }

    json.key("opscope").beginObject();
    json.key("version").integer(kExportVersion);
    json.key("ticks_per_micro").integer(profile.ticksPerMicro);
    json.key("origin").string(units::exactMicros(profile.origin, profile.ticksPerMicro));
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
    writeTallies(profile, opTable, period, json, sink);
    json.endObject();
}

} // namespace opscope
