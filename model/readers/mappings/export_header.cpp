#include "readers/mappings/export_header.h"

#include "base/units.h"
#include "profile/export_format.h"
#include "readers/trace/launch_configs.h"

#include <fmt/format.h>
#include <simdjson.h>

namespace opscope {
namespace {

namespace dom = simdjson::dom;

struct BadTable : std::exception {};

void require(bool holds)
{
    if (!holds)
        throw BadTable();
}

/// Returns the id in row `index` of `table`, or none for an index of -1. Throws `BadTable` if there is no such row.
template <class IdType>
IdType lookUp(const std::vector<IdType>& table, std::int64_t index)
{
    require(index >= -1 && index < std::ssize(table));
    return index < 0 ? IdType() : table[static_cast<std::size_t>(index)];
}

/// Holds the numbers of one table row. A column that the row lacks reads as 0.
struct Row {
    std::vector<std::int64_t> values;

    std::int64_t operator[](std::size_t column) const { return column < values.size() ? values[column] : 0; }
};

std::vector<Row> rowsOf(dom::element tables, const char* name)
{
    std::vector<Row> rows;
    for (const dom::array written : tables[name].get_array()) {
        Row& row = rows.emplace_back();
        for (const std::int64_t value : written)
            row.values.push_back(value);
    }
    return rows;
}

class TableReader {
public:
    explicit TableReader(ProfileBuilder& builder) : m_builder(builder) {}

    ExportHeader read(dom::element tables)
    {
        if (const std::int64_t version = tables["version"]; version > kExportVersion)
            throw FileError(fmt::format("it was exported by a later opscope, in format version {}", version));
        readNames(tables);

        ExportHeader header;
        for (const Row& row : rowsOf(tables, "ops"))
            header.ops.push_back(opOf(row));
        for (const Row& row : rowsOf(tables, "devices"))
            header.devices.push_back(deviceOf(row));
        for (const Row& row : rowsOf(tables, "tallies"))
            header.records.push_back(recordOf(row, header));
        // Exports of opscope's first release have no table of details.
        if (tables["details"].is_array()) {
            for (const Row& row : rowsOf(tables, "details"))
                header.details.push_back(detailsOf(row));
        }

        header.ticksPerMicro = tables["ticks_per_micro"];
        require(header.ticksPerMicro == 1 || header.ticksPerMicro == 1000 || header.ticksPerMicro == 1'000'000);
        if (std::string_view origin; tables["origin"].get(origin) == simdjson::SUCCESS)
            header.originPicos = units::parseMicros(origin);
        if (std::string_view epoch; tables["epoch"].get(epoch) == simdjson::SUCCESS)
            header.epochPicos = units::parseMicros(epoch).value_or(0);
        if (bool runsPython = false; tables["runs_python"].get(runsPython) == simdjson::SUCCESS)
            header.runsPython = runsPython;
        header.mean = std::string_view(tables["mean"]) == "per_op" ? Mean::PerOp : Mean::PerStep;
        header.producer = std::string_view(tables["producer"]);
        // An export of an earlier release lacks this field. In those releases only PyTorch's traces have such threads.
        if (tables["autograd_threads"].get(header.hasAutogradThreads) != simdjson::SUCCESS)
            header.hasAutogradThreads = header.producer.starts_with("PyTorch");
        return header;
    }

private:
    StringId string(std::int64_t index) const { return lookUp(m_strings, index); }

    void readNames(dom::element tables)
    {
        for (const std::string_view text : tables["strings"].get_array())
            m_strings.push_back(m_builder.intern(text));
        for (const Row& row : rowsOf(tables, "lists")) {
            std::vector<StringId> members;
            members.reserve(row.values.size());
            for (const std::int64_t index : row.values)
                members.push_back(string(index));
            m_lists.push_back(m_builder.list(members));
        }
        for (const Row& row : rowsOf(tables, "paths"))
            m_paths.push_back(m_builder.path(lookUp(m_paths, row[0]), string(row[1])));
        for (const Row& row : rowsOf(tables, "stacks")) {
            const Frame frame{string(row[1]), string(row[2]), string(row[3]), static_cast<std::int32_t>(row[4])};
            m_stacks.push_back(m_builder.stack(lookUp(m_stacks, row[0]), m_builder.frame(frame)));
        }
    }

    ExportHeader::ExportedOp opOf(const Row& row) const
    {
        const auto gradient = static_cast<Gradient>(row[5]);
        const Op op{.path = lookUp(m_paths, row[0]),
                    .type = string(row[1]),
                    .stack = lookUp(m_stacks, row[2]),
                    .devices = lookUp(m_lists, row[3]),
                    .extraTypes = lookUp(m_lists, row[4]),
                    .recordedSteps = static_cast<std::uint32_t>(row[6]),
                    .parameters = row[7],
                    .flopsPerRun = row[8],
                    .gradient = gradient != Gradient::No,
                    .role = static_cast<OpRole>(row[9])};
        require(row[9] >= 0 && row[9] <= static_cast<std::int64_t>(OpRole::RuntimeCall));
        require(op.path && op.type);
        return {op, gradient};
    }

    ExportHeader::ExportedDevice deviceOf(const Row& row) const
    {
        constexpr std::size_t kColumnsWithoutGpu = 5;
        require(row[4] >= 0 && row[4] <= static_cast<std::int64_t>(DeviceRole::Other));
        Device device{.name = string(row[0]),
                      .title = string(row[1]),
                      .accelerator = string(row[2]),
                      .role = static_cast<DeviceRole>(row[4])};
        if (row.values.size() > kColumnsWithoutGpu)
            device.gpu = m_builder.gpu({string(row[5]), row[6], row[7], row[8], row[9], row[10], row[11], row[12]});
        return {device, string(row[3])};
    }

    static ExportHeader::ExportedRecord recordOf(const Row& row, const ExportHeader& header)
    {
        require(row[0] >= 0 && row[0] < std::ssize(header.ops));
        return {.op = static_cast<std::size_t>(row[0]),
                .stepNumber = row[1],
                .time = row[7],
                .record = {.runCount = row[2],
                           .requestedBytes = row[3],
                           .peakBytes = row[4],
                           .residualBytes = row[5],
                           .outputBytes = row[6]}};
    }

    SliceDetails detailsOf(const Row& row) const
    {
        SliceDetails details{.kernelName = string(row[1])};
        if (const StringId shapes = string(row[0]))
            details.signature = m_builder.signature({.shapesText = shapes});
        details.launchConfig = addLaunchConfig(m_builder, {.grid = {row[2], row[3], row[4]},
                                                           .block = {row[5], row[6], row[7]},
                                                           .registersPerThread = row[8],
                                                           .sharedMemoryBytes = row[9]});
        return details;
    }

    ProfileBuilder& m_builder;
    std::vector<StringId> m_strings;
    std::vector<ListId> m_lists;
    std::vector<PathId> m_paths;
    std::vector<StackId> m_stacks;
};

} // namespace

std::optional<ExportHeader> parseExportHeader(ProfileBuilder& builder, const std::string& json)
{
    try {
        dom::parser parser;
        return TableReader(builder).read(parser.parse(json));
    } catch (const simdjson::simdjson_error&) {
        return std::nullopt;
    } catch (const BadTable&) {
        return std::nullopt;
    }
}

} // namespace opscope
