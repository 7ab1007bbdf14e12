/// Reads rocpd, the SQLite database that rocprofv3 writes. It has one set of tables for each process, whose names end
/// in that set's id. The names without an id are views, which are not run.

#include "base/json_parsing.h"
#include "base/text.h"
#include "base/unicode.h"
#include "readers/database/database.h"
#include "readers/database/system_trace.h"
#include "readers/file_format.h"
#include "readers/trace/launch_configs.h"

#include <fmt/format.h>

namespace opscope {
namespace {

namespace dom = simdjson::dom;
using Rows = Database::Rows;
template <class Value>
using ById = absl::flat_hash_map<std::int64_t, Value>;

constexpr std::string_view kStringTable = "rocpd_string";

/// Returns the suffix of each set of tables, which is what follows `rocpd_string` in the name of its table of strings.
std::vector<std::string> suffixesOf(const Database& database)
{
    std::vector<std::string> suffixes;
    for (const std::string& table : database.tables()) {
        const std::string suffix(text::after(table, kStringTable));
        if (table.starts_with(kStringTable) && database.has("rocpd_info_process" + suffix))
            suffixes.push_back(suffix);
    }
    return suffixes;
}

/// Throws `FileError` if a set of tables states a schema in which times and tracks may be stored in other ways.
void checkSchemaVersion(const Database& database, const std::string& suffix)
{
    constexpr std::string_view kKnownVersion = "3";
    for (Rows rows = database.select("rocpd_metadata" + suffix, {"tag", "value"}); rows.next();) {
        if (rows.text(0) == "schema_version" && text::before(rows.text(1), ".") != kKnownVersion) {
            throw FileError(fmt::format("it is a database of rocprofv3 with schema version {}, and this opscope reads "
                                        "version {}",
                                        unicode::printable(unicode::shortened(unicode::repairedUtf8(rows.text(1)), 20)),
                                        kKnownVersion));
        }
    }
}

TraceHeader headerOf(const Database& database, const std::string& suffix)
{
    TraceHeader header;
    for (Rows rows = database.select("rocpd_info_node" + suffix, {"hostname"}); rows.next();)
        header.host = unicode::repairedUtf8(rows.text(0));
    dom::parser parser;
    for (Rows rows = database.select("rocpd_info_process" + suffix, {"environment"}); rows.next();) {
        dom::object environment;
        if (json::parse(parser, rows.text(0)).get(environment) != simdjson::SUCCESS)
            continue;
        for (const dom::key_value_pair variable : environment) {
            if (std::string_view value; variable.value.get(value) == simdjson::SUCCESS)
                readRankFromEnvironment(variable.key, value, header);
        }
    }
    return header;
}

std::string_view copyName(std::string_view operation, bool isWithinOneAgent)
{
    if (operation.ends_with("HOST_TO_DEVICE"))
        return "Memcpy HtoD";
    if (operation.ends_with("DEVICE_TO_HOST"))
        return "Memcpy DtoH";
    if (operation.ends_with("DEVICE_TO_DEVICE"))
        return isWithinOneAgent ? "Memcpy DtoD" : "Memcpy PtoP";
    return operation.ends_with("HOST_TO_HOST") ? "Memcpy HtoH" : "Memcpy";
}

/// Reads one set of tables.
class RocpdReader {
public:
    RocpdReader(const Database& database, const std::string& suffix, SystemTrace& trace)
        : m_database(database), m_suffix(suffix), m_trace(trace)
    {
    }

    void read()
    {
        for (Rows rows = select("rocpd_string", {"id", "string"}); rows.next();)
            m_strings[idOf(rows, 0)] = rows.text(1);
        readThreads();
        readGpus();
        readEvents();
        readKernels();
        readCopies();
        readRegions();
    }

private:
    struct Event {
        std::int64_t category = 0;
        /// A call and the work that it launches have the same stack id.
        SystemTrace::Correlation stackId;
    };

    /// Every row that `selectTimed` gives starts with these columns.
    enum Column : std::uint8_t { Start, End, Process, EventId, FirstOwn };

    static std::int64_t idOf(const Rows& rows, int column) { return rows.number(column).value_or(-1); }

    template <class Value>
    static const Value& valueOf(const ById<Value>& values, std::int64_t id)
    {
        static const Value kMissing{};
        const auto found = values.find(id);
        return found == values.end() ? kMissing : found->second;
    }

    Rows select(const std::string& table, const std::vector<std::string_view>& columns) const
    {
        return m_database.select(table + m_suffix, columns);
    }

    Rows selectTimed(const std::string& table, std::initializer_list<std::string_view> ownColumns) const
    {
        std::vector<std::string_view> columns{"start", "end", "pid", "event_id"};
        columns.insert(columns.end(), ownColumns);
        return select(table, columns);
    }

    void readThreads()
    {
        for (Rows rows = select("rocpd_info_process", {"id", "pid", "command"}); rows.next();) {
            m_pids[idOf(rows, 0)] = idOf(rows, 1);
            m_trace.nameProcess(idOf(rows, 1), m_trace.intern(text::baseName(text::before(rows.text(2), " "))));
        }
        for (Rows rows = select("rocpd_info_thread", {"id", "pid", "tid", "name"}); rows.next();) {
            m_tids[idOf(rows, 0)] = idOf(rows, 2);
            m_trace.nameThread({valueOf(m_pids, idOf(rows, 1)), idOf(rows, 2)}, m_trace.intern(rows.text(3)));
        }
    }

    void readGpus()
    {
        enum : std::uint8_t { Id, Type, Index, Model, Properties };
        constexpr std::int64_t kKilobyte = 1024;
        Rows rows = select("rocpd_info_agent", {"id", "type", "type_index", "product_name", "extdata"});
        while (rows.next()) {
            if (rows.text(Type) != "GPU")
                continue;
            const std::int64_t index = std::max<std::int64_t>(idOf(rows, Index), 0);
            m_gpuOfAgent[idOf(rows, Id)] = index;
            auto properties = json::parse(m_parser, rows.text(Properties));
            const auto count = [&](std::string_view pointer, std::int64_t most = INT32_MAX) {
                std::int64_t value = 0;
                const bool isStated = properties.at_pointer(pointer).get(value) == simdjson::SUCCESS;
                return isStated ? std::clamp<std::int64_t>(value, 0, most) : 0;
            };
            m_trace.header.gpus[index] = {
                unicode::repairedUtf8(rows.text(Model)),
                {.memoryBytes = count("/mem_banks/0/size_in_bytes", INT64_MAX),
                 .multiprocessors = count("/cu_count"),
                 .threadsPerMultiprocessor = count("/max_waves_per_cu") * count("/wave_front_size"),
                 .sharedMemoryBytesPerMultiprocessor = count("/lds_size_in_kb") * kKilobyte,
                 .warpSize = count("/wave_front_size")}};
        }
    }

    void readEvents()
    {
        enum : std::uint8_t { Id, Category, StackId, Data };
        for (Rows rows = select("rocpd_event", {"id", "category_id", "stack_id", "extdata"}); rows.next();) {
            const std::int64_t stackId = idOf(rows, StackId);
            m_events[idOf(rows, Id)] = {idOf(rows, Category), stackId > 0 ? std::optional(stackId) : std::nullopt};
            std::string_view message;
            if (text::contains(rows.text(Data), "\"message\"") &&
                json::parse(m_parser, rows.text(Data))["message"].get(message) == simdjson::SUCCESS)
                m_messageOfEvent[idOf(rows, Id)] = message;
        }
    }

    /// Returns the GPU work that the current row describes. Streams are only known if the HIP runtime was traced.
    /// Otherwise each hardware queue stands for one.
    SystemTrace::Work workOf(const Rows& rows, std::int64_t gpu, StringId name, int streamColumn) const
    {
        const std::int64_t stream = rows.number(streamColumn).value_or(0);
        const std::int64_t queue = rows.number(streamColumn + 1).value_or(0);
        return {.interval = {rows.number(Start), rows.number(End)},
                .stream = {valueOf(m_pids, idOf(rows, Process)), gpu, m_knowsStreams ? stream : queue},
                .name = name,
                .correlation = valueOf(m_events, idOf(rows, EventId)).stackId};
    }

    void readKernels()
    {
        ById<StringId> names;
        for (Rows rows = select("rocpd_info_kernel_symbol", {"id", "display_name", "kernel_name"}); rows.next();)
            names[idOf(rows, 0)] = m_trace.intern(rows.text(1).empty() ? rows.text(2) : rows.text(1));
        for (Rows rows = select("rocpd_info_stream", {"id"}); rows.next();)
            m_knowsStreams = m_knowsStreams || idOf(rows, 0) > 0;

        enum : std::uint8_t { Agent = FirstOwn, Kernel, Stream, Queue, Shared, Grid, Group = Grid + 3 };
        Rows rows =
            selectTimed("rocpd_kernel_dispatch",
                        {"agent_id", "kernel_id", "stream_id", "queue_id", "group_segment_size", "grid_size_x",
                         "grid_size_y", "grid_size_z", "workgroup_size_x", "workgroup_size_y", "workgroup_size_z"});
        while (rows.next()) {
            SystemTrace::Launch launch{.sharedMemoryBytes = rows.number(Shared)};
            LaunchConfig::Dimensions threads{};
            for (int axis = 0; axis < 3; ++axis) {
                const auto at = static_cast<std::size_t>(axis);
                threads[at] = std::clamp<std::int64_t>(idOf(rows, Grid + axis), 0, UINT32_MAX);
                launch.block[at] = std::clamp<std::int64_t>(idOf(rows, Group + axis), 1, UINT32_MAX);
            }
            launch.grid = gridInBlocks(threads, launch.block);
            const std::int64_t gpu = valueOf(m_gpuOfAgent, idOf(rows, Agent));
            m_trace.addKernel(workOf(rows, gpu, valueOf(names, idOf(rows, Kernel)), Stream), launch);
        }
    }

    void readCopies()
    {
        enum : std::uint8_t { Name = FirstOwn, To, From, Bytes, Stream };
        Rows rows = selectTimed("rocpd_memory_copy",
                                {"name_id", "dst_agent_id", "src_agent_id", "size", "stream_id", "queue_id"});
        while (rows.next()) {
            const std::int64_t agent = idOf(rows, m_gpuOfAgent.contains(idOf(rows, To)) ? To : From);
            const StringId name =
                m_trace.intern(copyName(valueOf(m_strings, idOf(rows, Name)), idOf(rows, To) == idOf(rows, From)));
            m_trace.addCopy(workOf(rows, valueOf(m_gpuOfAgent, agent), name, Stream), rows.number(Bytes));
        }
    }

    void readRegions()
    {
        using RangeKind = SystemTrace::RangeKind;
        enum : std::uint8_t { Thread = FirstOwn, Name };
        for (Rows rows = selectTimed("rocpd_region", {"tid", "name_id"}); rows.next();) {
            const SystemTrace::RecordedTimes interval{rows.number(Start), rows.number(End)};
            const SystemTrace::HostThread thread{valueOf(m_pids, idOf(rows, Process)),
                                                 valueOf(m_tids, idOf(rows, Thread))};
            const Event& event = valueOf(m_events, idOf(rows, EventId));
            const std::string& name = valueOf(m_strings, idOf(rows, Name));
            if (!valueOf(m_strings, event.category).starts_with("MARKER_CORE")) {
                m_trace.addCall(interval, thread, m_trace.intern(name), event.stackId);
                continue;
            }
            // Some versions name a region after its message, and others after the function that was given it.
            const std::string& message = valueOf(m_messageOfEvent, idOf(rows, EventId));
            const std::string& text = message.empty() ? name : message;
            if (name.starts_with("roctxMark"))
                m_trace.addMark(interval.start, thread, text);
            else
                m_trace.addRange(interval, thread, text,
                                 name.starts_with("roctxProcess") ? RangeKind::StartEnd : RangeKind::PushPop);
        }
    }

    const Database& m_database;
    const std::string& m_suffix;
    SystemTrace& m_trace;
    dom::parser m_parser;
    ById<std::string> m_strings;
    ById<std::int64_t> m_pids;
    ById<std::int64_t> m_tids;
    ById<std::int64_t> m_gpuOfAgent;
    ById<Event> m_events;
    ById<std::string> m_messageOfEvent;
    bool m_knowsStreams = false;
};

JobClaim jobClaimOfRocpd(InputStream& stream, SearchDepth)
{
    Progress unwatched;
    const Database database(stream, unwatched);
    const std::vector<std::string> suffixes = suffixesOf(database);
    const TraceHeader header = suffixes.size() == 1 ? headerOf(database, suffixes.front()) : TraceHeader();
    return {header.rank, header.worldSize};
}

void readRocpd(InputStream& stream, Reading& reading)
{
    const std::size_t sliceCount = reading.builder.profile().slices.size();
    const Database database(stream, reading.builder.progress());
    const std::vector<std::string> suffixes = suffixesOf(database);
    for (const std::string& suffix : suffixes) {
        checkSchemaVersion(database, suffix);
        if (suffixes.size() > 1)
            reading.expectAnotherRank();
        SystemTrace trace(reading);
        trace.header = headerOf(database, suffix);
        RocpdReader(database, suffix, trace).read();
        trace.finish(
            {.producer = "rocprofv3",
             .stacksHint = "rocprofv3 records no Python stacks. With --marker-trace, ROCTx ranges give scopes, "
                           "and torch.autograd.profiler.emit_nvtx gives ops.",
             .flopsHint = "Flops of matmuls are counted from shapes, which PyTorch adds to its ROCTx ranges under "
                          "torch.autograd.profiler.emit_nvtx(record_shapes=True).",
             .captureHint = "record the graph's capture too, under torch.autograd.profiler.emit_nvtx"});
    }
    reading.builder.notes().addAll(database.notes());
    if (reading.builder.profile().slices.size() == sliceCount && database.notes().all().empty())
        throw FileError("it is a database of rocprofv3 with no kernels, copies or calls; record with --runtime-trace");
}

} // namespace

FileFormat rocpdFormat()
{
    return {.name = "a database of rocprofv3",
            .content = Content::Trace,
            .read = readRocpd,
            .matchDatabase = [](const Database& database) { return !suffixesOf(database).empty(); },
            .jobClaim = jobClaimOfRocpd};
}

} // namespace opscope
