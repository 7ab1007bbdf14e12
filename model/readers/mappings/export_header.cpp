#include "readers/mappings/export_header.h"

#include "base/json_parsing.h"
#include "base/units.h"
#include "profile/export_format.h"
#include "readers/trace/launch_configs.h"

#include <fmt/format.h>

namespace opscope {
namespace {

namespace dom = simdjson::dom;

/// Is thrown for a row that refers to nothing, or holds a value that cannot be.
struct BadExportTable : std::exception {};

void requireInExport(bool holds)
{
    if (!holds)
        throw BadExportTable();
}

/// Holds the numbers of one row of an export's table. A column that the row lacks reads as 0.
struct ExportRow {
    std::vector<std::int64_t> values;

    std::int64_t operator[](std::size_t column) const { return column < values.size() ? values[column] : 0; }
    /// Returns a value that may be absent, as any negative one is.
    std::optional<std::int64_t> optional(std::size_t column) const
    {
        return (*this)[column] < 0 ? std::nullopt : std::optional((*this)[column]);
    }
    /// Each of these throws `BadExportTable` for a value out of range.
    std::int64_t amount(std::size_t column) const
    {
        requireInExport((*this)[column] >= 0);
        return (*this)[column];
    }
    std::size_t position(std::size_t column, std::size_t rowCount) const
    {
        requireInExport(static_cast<std::size_t>(amount(column)) < rowCount);
        return static_cast<std::size_t>((*this)[column]);
    }
    template <class Enum>
    Enum choice(std::size_t column, Enum last) const
    {
        return static_cast<Enum>(position(column, static_cast<std::size_t>(last) + 1));
    }
    /// Returns the id in the row of `table` that the column names, or none if the value is absent.
    template <class IdType>
    IdType lookUp(std::size_t column, const std::vector<IdType>& table) const
    {
        return (*this)[column] == kAbsentInExport ? IdType() : table[position(column, table.size())];
    }
};

class TableReader {
public:
    TableReader(ProfileBuilder& builder, dom::element tables) : m_builder(builder), m_tables(tables) {}

    ExportHeader read() &&
    {
        if (const std::int64_t version = m_tables["version"]; version > kExportVersion)
            throw FileError(fmt::format("it was exported by a later opscope, in format version {}", version));
        for (const char* name : {"lists", "paths", "stacks", "ops", "devices", "tallies"})
            requireInExport(m_tables[name].is_array());
        readSettings();
        readNames();
        readOps();
        for (const ExportRow& row : rowsOf("devices"))
            m_header.devices.push_back(deviceOf(row));
        for (const ExportRow& row : rowsOf("tallies"))
            m_header.records.push_back(recordOf(row));
        readDetails();
        readRanks();
        for (const ExportRow& row : rowsOf("threads")) {
            m_header.threads.push_back(
                {row[0],
                 {.name = string(row, 1), .nests = row[2] != 0, .streamKind = row.choice(3, StreamKind::Null)}});
        }
        for (const ExportRow& row : rowsOf("waits"))
            m_header.waits.push_back({row[0], row[1], streamOf(row, 2), streamOf(row, 4)});
        readPools();
        return std::move(m_header);
    }

private:
    /// Returns the rows of a table. An export leaves out the tables that it has no use for.
    std::vector<ExportRow> rowsOf(const char* name) const
    {
        std::vector<ExportRow> rows;
        if (m_tables[name].error() == simdjson::NO_SUCH_FIELD)
            return rows;
        for (const dom::array written : m_tables[name].get_array()) {
            ExportRow& row = rows.emplace_back();
            for (const std::int64_t value : written)
                row.values.push_back(value);
        }
        return rows;
    }

    bool isSet(const char* name, bool byDefault = false) const
    {
        bool value = false;
        return m_tables[name].get(value) == simdjson::SUCCESS ? value : byDefault;
    }
    StringId string(const ExportRow& row, std::size_t column) const { return row.lookUp(column, m_strings); }
    OpId opIfAny(const ExportRow& row, std::size_t column) const
    {
        return row[column] == kAbsentInExport ? OpId() : OpId(row.position(column, m_header.ops.size()));
    }

    static std::optional<ExportHeader::ExportedWait::Stream> streamOf(const ExportRow& row, std::size_t column)
    {
        if (row[column] == kAbsentInExport)
            return std::nullopt;
        return ExportHeader::ExportedWait::Stream{row[column], row[column + 1]};
    }

    void readSettings()
    {
        ExportHeader& header = m_header;
        header.ticksPerMicro = m_tables["ticks_per_micro"];
        requireInExport(header.ticksPerMicro == 1 || header.ticksPerMicro == 1000 || header.ticksPerMicro == 1'000'000);
        if (std::string_view origin; m_tables["origin"].get(origin) == simdjson::SUCCESS)
            header.originPicos = units::parseMicros(origin);
        if (std::string_view epoch; m_tables["epoch"].get(epoch) == simdjson::SUCCESS)
            header.epochPicos = units::parseMicros(epoch).value_or(0);
        header.mean = std::string_view(m_tables["mean"]) == "per_op" ? Mean::PerOp : Mean::PerStep;
        header.producer = std::string_view(m_tables["producer"]);
        header.runsPython = isSet("runs_python");
        // An export of an earlier release lacks this field. In those releases only PyTorch's traces have such threads.
        header.hasAutogradThreads = isSet("autograd_threads", header.producer.starts_with("PyTorch"));

        if (std::string_view versions; m_tables["versions"].get(versions) == simdjson::SUCCESS)
            header.versions = versions;
        if (double micros = 0; m_tables["profiled_step_micros"].get(micros) == simdjson::SUCCESS)
            header.profiledStepMicros = micros;

        header.statesLinks = m_tables["whole_steps"].is_bool();
        if (!header.statesLinks)
            return;
        requireInExport(header.originPicos.has_value());
        header.hasWholeSteps = isSet("whole_steps");
        header.lacksMemory = isSet("lacks_memory");
        header.lacksStreams = isSet("lacks_streams");
        header.hasLoss = isSet("has_loss");
        header.isCapped = isSet("capped");
        header.isWholeJob = isSet("whole_job");
        header.stepSource = {ExportRow{{std::int64_t(m_tables["step_source"])}}.choice(0, StepSource::Kind::Inferred),
                             std::string(std::string_view(m_tables["step_description"]))};
    }

    void readNames()
    {
        for (const std::string_view text : m_tables["strings"].get_array())
            m_strings.push_back(m_builder.intern(text));
        for (const ExportRow& row : rowsOf("lists")) {
            std::vector<StringId> members;
            for (std::size_t column = 0; column < row.values.size(); ++column)
                members.push_back(string(row, column));
            m_lists.push_back(m_builder.list(members));
        }
        for (const ExportRow& row : rowsOf("paths"))
            m_paths.push_back(m_builder.path(row.lookUp(0, m_paths), string(row, 1)));
        for (const ExportRow& row : rowsOf("stacks")) {
            const Frame frame{.file = string(row, 1),
                              .function = string(row, 2),
                              .source = string(row, 3),
                              .line = static_cast<std::int32_t>(row[4]),
                              .isLine = row[5] != 0};
            m_stacks.push_back(m_builder.stack(row.lookUp(0, m_stacks), m_builder.frame(frame)));
        }
    }

    void readOps()
    {
        constexpr std::size_t kForwardColumn = 10;
        const std::vector<ExportRow> rows = rowsOf("ops");
        m_header.ops.resize(rows.size());
        for (std::size_t position = 0; position < rows.size(); ++position) {
            const ExportRow& row = rows[position];
            const auto gradient = static_cast<Gradient>(row[5]);
            Op op{.path = row.lookUp(0, m_paths),
                  .type = string(row, 1),
                  .stack = row.lookUp(2, m_stacks),
                  .forward = gradient == Gradient::ForwardStack ? OpId(position) : OpId(),
                  .devices = row.lookUp(3, m_lists),
                  .extraTypes = row.lookUp(4, m_lists),
                  .recordedSteps = static_cast<std::uint32_t>(row[6]),
                  .parameters = row[7],
                  .flopsPerRun = row[8],
                  .gradient = gradient != Gradient::No,
                  .role = row.choice(9, OpRole::RuntimeCall)};
            requireInExport(op.path && op.type);
            if (row.values.size() > kForwardColumn) {
                if (const OpId forward = opIfAny(row, kForwardColumn)) {
                    op.forward = forward;
                    op.stack = row.lookUp(11, m_stacks);
                }
                op.shape = string(row, 12);
                op.outputShapes = row.lookUp(13, m_lists);
                op.dataFormat = string(row, 14);
            }
            m_header.ops[position].op = op;
        }
        for (const ExportRow& row : rowsOf("replayed_ops")) {
            Op& op = m_header.ops[row.position(0, rows.size())].op;
            op.placeInReplay = row.lookUp(1, m_paths);
            op.continuesOp = row[2] != 0;
        }
        for (const ExportRow& row : rowsOf("inputs")) {
            m_header.ops[row.position(0, rows.size())].inputs.push_back(
                {opIfAny(row, 1), static_cast<std::int32_t>(row[2]), static_cast<std::int32_t>(row[3]), row[4] != 0});
        }
    }

    ExportHeader::ExportedDevice deviceOf(const ExportRow& row) const
    {
        constexpr std::size_t kColumnsWithoutGpu = 5;
        constexpr double kMillion = 1e6;
        Device device{.name = string(row, 0),
                      .title = string(row, 1),
                      .accelerator = string(row, 2),
                      .role = row.choice(4, DeviceRole::Other)};
        if (row.values.size() > kColumnsWithoutGpu) {
            device.gpu =
                m_builder.gpu({string(row, 5), row[6], row[7], row[8], row[9], row[10], row[11], row[12],
                               static_cast<double>(row[13]) / kMillion, static_cast<double>(row[14]) / kMillion});
        }
        return {device, string(row, 3)};
    }

    ExportHeader::ExportedRecord recordOf(const ExportRow& row) const
    {
        return {.stepNumber = row[1],
                .time = row[7],
                .record = {.op = OpId(row.position(0, m_header.ops.size())),
                           .runCount = row[2],
                           .requestedBytes = row[3],
                           .peakBytes = row[4],
                           .residualBytes = row[5],
                           .outputBytes = row[6]}};
    }

    void readDetails()
    {
        std::vector<SliceDetails>& details = m_header.details;
        std::vector<Signature> signatures;
        for (const ExportRow& row : rowsOf("details")) {
            signatures.push_back({.shapesText = string(row, 0)});
            details.push_back({.launchConfig = addLaunchConfig(m_builder, {.grid = {row[2], row[3], row[4]},
                                                                           .block = {row[5], row[6], row[7]},
                                                                           .registersPerThread = row[8],
                                                                           .sharedMemoryBytes = row[9]}),
                               .kernelName = string(row, 1)});
        }
        const std::vector<ExportRow> operands = rowsOf("operands");
        std::vector<ExportRow> strides(operands.size());
        for (const ExportRow& row : rowsOf("strides"))
            strides[row.position(0, operands.size())] = row;
        for (std::size_t i = 0; i < operands.size(); ++i)
            addOperand(operands[i], strides[i], signatures[operands[i].position(0, details.size())]);
        for (std::size_t position = 0; position < details.size(); ++position) {
            if (signatures[position].shapesText)
                details[position].signature = m_builder.signature(signatures[position]);
        }

        const auto detailsOf = [&](const ExportRow& row) -> auto&
        {
            return details[row.position(0, details.size())];
        };
        for (const ExportRow& row : rowsOf("copies"))
            detailsOf(row).copy =
                m_builder.copy({row.choice(1, Copy::Direction::Fill), row[2] != 0, row.optional(3), row[4] != 0});
        for (const ExportRow& row : rowsOf("collectives")) {
            detailsOf(row).collective =
                m_builder.collective({string(row, 1), string(row, 2), string(row, 3), string(row, 4), row.optional(5),
                                      row[6], row[7], row[8], row.optional(9), row.optional(10)});
        }
        for (const ExportRow& row : rowsOf("costs")) {
            detailsOf(row).statedCost =
                m_builder.statedCost({.flops = row.amount(1),
                                      .bytes = row.amount(2),
                                      .mainMemoryBytes = row[4] != 0 ? row.optional(5) : std::nullopt,
                                      .isAsynchronous = row[3] != 0});
        }
        for (const ExportRow& row : rowsOf("captured_calls")) {
            const SliceDetails& own = details[row.position(2, details.size())];
            detailsOf(row).captured = m_builder.capturedCall(
                {string(row, 1), own.signature, own.statedCost, static_cast<std::uint32_t>(row[3])});
        }
    }

    void addOperand(const ExportRow& row, const ExportRow& strides, Signature& signature)
    {
        constexpr std::ptrdiff_t kFirstSizeColumn = 4;
        Operand operand{.type = string(row, 2),
                        .value = string(row, 3),
                        .repeatedAxes = static_cast<std::uint32_t>(strides[1]),
                        .isSparse = strides[2] != 0};
        if (std::ssize(row.values) > kFirstSizeColumn)
            operand.shape = m_builder.shape({row.values.begin() + kFirstSizeColumn, row.values.end()});
        if (row[1] == kAbsentInExport) {
            signature.result = operand;
        } else {
            operand.position = static_cast<std::uint32_t>(row[1]);
            signature.operands.push_back(operand);
        }
    }

    void readRanks()
    {
        std::vector<ExportHeader::ExportedRank>& ranks = m_header.ranks;
        for (const ExportRow& row : rowsOf("ranks"))
            ranks.push_back({{.name = string(row, 0),
                              .host = string(row, 1),
                              .worldSize = row.amount(2),
                              .backlogEnd = row.amount(3)}});
        const auto rankOf = [&](const ExportRow& row) -> auto&
        {
            return ranks[row.position(0, ranks.size())];
        };
        for (const ExportRow& row : rowsOf("steps"))
            rankOf(row).steps.push_back({row[1], {row.amount(2), row.amount(3)}, row[4] != 0});
        for (const ExportRow& row : rowsOf("start_up"))
            rankOf(row).rank.startUp.push_back({row.amount(1), row.amount(2)});
        for (const ExportRow& row : rowsOf("profilers_own"))
            rankOf(row).rank.profilersOwn.push_back({row.amount(1), row.amount(2)});
        for (const ExportRow& row : rowsOf("unprofiled_steps")) {
            requireInExport(row.values.size() > 1);
            std::vector<double>& run = rankOf(row).rank.unprofiledMicros.emplace_back();
            for (std::size_t column = 1; column < row.values.size(); ++column)
                run.push_back(static_cast<double>(row.amount(column)) / 1e3);
        }
    }

    void readPools()
    {
        std::vector<ExportHeader::ExportedPool>& pools = m_header.pools;
        for (const ExportRow& row : rowsOf("pools")) {
            pools.push_back({row.position(0, m_header.devices.size()),
                             {.name = string(row, 1), .restartsEachStep = row[3] != 0, .isLedger = row[2] != 0},
                             string(row, 4)});
        }
        const auto counterOf = [&](const ExportRow& row) -> auto&
        {
            return pools[row.position(0, pools.size())].counter;
        };
        const auto sampleAt = [](const ExportRow& row, std::size_t column) {
            return static_cast<std::uint32_t>(row.position(column, kNoIndex));
        };
        for (const ExportRow& row : rowsOf("blocks")) {
            counterOf(row).allocations.push_back(
                {.birth = row.amount(1),
                 .death = row.optional(2).value_or(Allocation::kNever),
                 .bytes = row[3],
                 .address = row[4] == kAbsentInExport ? std::nullopt : std::optional(row[4]),
                 .op = opIfAny(row, 5),
                 .birthSample = sampleAt(row, 6),
                 .deathSample = row.optional(7) ? sampleAt(row, 7) : kNoIndex,
                 .persistent = row[8] != 0});
        }
        for (const ExportRow& row : rowsOf("failures")) {
            counterOf(row).failures.push_back(
                {sampleAt(row, 1), row.amount(2), row.optional(3), row.optional(4), row.optional(5), opIfAny(row, 6)});
        }
    }

    ProfileBuilder& m_builder;
    dom::element m_tables;
    ExportHeader m_header;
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
        return TableReader(builder, json::parse(parser, json)).read();
    } catch (const simdjson::simdjson_error&) {
        return std::nullopt;
    } catch (const BadExportTable&) {
        return std::nullopt;
    }
}

} // namespace opscope
