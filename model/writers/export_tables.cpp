#include "writers/export_tables.h"

#include "base/json_text.h"
#include "base/units.h"
#include "profile/export_format.h"

#include <fmt/format.h>

namespace opscope {
namespace {

/// The rows of one table, numbered in the order of first use.
template <class IdType>
class Table {
public:
    explicit Table(std::size_t size) : m_numbers(size, -1) {}

    bool has(IdType id) const { return !id || m_numbers[id] >= 0; }
    std::int64_t operator[](IdType id) const { return id ? m_numbers[id] : -1; }
    /// Returns the text to append the row to.
    std::string& add(IdType id)
    {
        m_numbers[id] = m_count++;
        return m_text.append(m_count == 1 ? "" : ",");
    }
    const std::string& text() const { return m_text; }

private:
    Column<IdType, std::int32_t> m_numbers;
    std::int32_t m_count = 0;
    std::string m_text;
};

void appendRow(std::string& out, std::span<const std::int64_t> values)
{
    out += '[';
    for (const std::int64_t value : values) {
        const fmt::format_int digits(value);
        out.append(out.back() == '[' ? "" : ",").append(digits.data(), digits.size());
    }
    out += ']';
}

void appendRow(std::string& out, std::initializer_list<std::int64_t> values)
{
    appendRow(out, std::span(values.begin(), values.size()));
}

class Tables {
public:
    explicit Tables(const Profile& profile)
        : strings(profile.strings.size()), lists(profile.lists.size()), paths(profile.paths.size()),
          stacks(profile.stacks.size()), m_profile(profile)
    {
    }

    std::int64_t number(StringId id)
    {
        if (!strings.has(id))
            json::appendString(strings.add(id), m_profile.strings[id]);
        return strings[id];
    }

    std::int64_t number(ListId id)
    {
        if (!lists.has(id)) {
            std::vector<std::int64_t> members;
            for (const StringId member : m_profile.list(id))
                members.push_back(number(member));
            appendRow(lists.add(id), members);
        }
        return lists[id];
    }

    std::int64_t number(PathId id)
    {
        return withAncestors(paths, m_profile.paths, id, [&](PathId at, const Path& path) {
            appendRow(paths.add(at), {paths[path.parent], number(path.part)});
        });
    }

    std::int64_t number(StackId id)
    {
        return withAncestors(stacks, m_profile.stacks, id, [&](StackId at, const Stack& stack) {
            const Frame& frame = m_profile.frames[stack.frame];
            appendRow(stacks.add(at), {stacks[stack.parent], number(frame.file), number(frame.function),
                                       number(frame.source), frame.line});
        });
    }

    Table<StringId> strings;
    Table<ListId> lists;
    Table<PathId> paths;
    Table<StackId> stacks;

private:
    template <class IdType, class Nodes, class Add>
    static std::int64_t withAncestors(Table<IdType>& table, const Nodes& nodes, IdType id, Add add)
    {
        std::vector<IdType> missing;
        for (IdType at = id; !table.has(at); at = nodes[at].parent)
            missing.push_back(at);
        for (auto at = missing.rbegin(); at != missing.rend(); ++at)
            add(*at, nodes[*at]);
        return table[id];
    }

    const Profile& m_profile;
};

} // namespace

void writeExportTables(const Profile& profile, const std::vector<OpId>& ops, const std::vector<DeviceId>& devices,
                       const Period& period, Sink& sink)
{
    std::string& out = sink.text;
    Tables tables(profile);
    Table<OpId> opTable(profile.ops.size());
    for (const OpId id : ops) {
        const Op& op = profile.ops[id];
        const Gradient gradient = op.forward ? Gradient::ForwardStack : op.gradient ? Gradient::OwnStack : Gradient::No;
        appendRow(opTable.add(id),
                  {tables.number(op.path), tables.number(op.type), tables.number(profile.codeStack(id)),
                   tables.number(op.devices), tables.number(op.extraTypes), static_cast<std::int64_t>(gradient),
                   period.step() ? 1 : op.recordedSteps, op.parameters, op.flopsPerRun});
    }
    Table<DeviceId> deviceTable(profile.devices.size());
    for (const DeviceId id : devices) {
        const Device& device = profile.devices[id];
        appendRow(deviceTable.add(id),
                  {tables.number(device.name), tables.number(device.title), tables.number(device.accelerator),
                   tables.number(device.rank), static_cast<std::int64_t>(device.role)});
    }
    out += fmt::format(R"("opscope":{{"version":{},"ticks_per_micro":{},"origin":"{}","mean":"{}","producer":)",
                       kExportVersion, profile.ticksPerMicro, units::exactMicros(profile.origin, profile.ticksPerMicro),
                       profile.mean == Mean::PerOp ? "per_op" : "per_step");
    json::appendString(out, profile.producer);
    const auto writeTable = [&](std::string_view name, const auto& table) {
        out.append(",\n\"").append(name).append("\":[").append(table.text()).append("]");
        sink.drain();
    };
    writeTable("strings", tables.strings);
    writeTable("lists", tables.lists);
    writeTable("paths", tables.paths);
    writeTable("stacks", tables.stacks);
    writeTable("ops", opTable);
    writeTable("devices", deviceTable);
    out += ",\n\"tallies\":[";
    bool isFirst = true;
    for (const Tally& tally : profile.tallies) {
        if (!opTable.has(tally.op) || !period.holds(tally))
            continue;
        appendRow(out.append(std::exchange(isFirst, false) ? "" : ","),
                  {opTable[tally.op], tally.step ? profile.steps[tally.step].number : -1, tally.runs,
                   tally.requestedBytes, tally.peakBytes, tally.residualBytes, tally.outputBytes,
                   tally.device ? tally.time : -1});
        sink.drain();
    }
    out += "]}";
}

} // namespace opscope
