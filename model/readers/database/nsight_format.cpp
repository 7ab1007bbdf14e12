/// Reads the SQLite export of Nsight Systems. Any table and most columns may be missing, depending on its version and
/// on what was traced.

#include "base/input_limits.h"
#include "base/text.h"
#include "base/unicode.h"
#include "readers/database/database.h"
#include "readers/database/system_trace.h"
#include "readers/file_format.h"

#include <absl/container/flat_hash_set.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include <set>

namespace opscope {
namespace {

using Rows = Database::Rows;
using RangeKind = SystemTrace::RangeKind;

/// Returns the thread that a global id names. The lowest 24 bits hold the thread's id, and the next 24 its process's.
SystemTrace::HostThread threadOf(std::optional<std::int64_t> globalId)
{
    constexpr int kIdBits = 24;
    constexpr std::int64_t kIdMask = (1 << kIdBits) - 1;
    return {.pid = (globalId.value_or(0) >> kIdBits) & kIdMask, .tid = globalId.value_or(0) & kIdMask};
}

std::string_view nameOfCode(std::initializer_list<std::string_view> names, std::optional<std::int64_t> code)
{
    const bool isKnown = code && *code >= 0 && *code < std::ssize(names);
    return isKnown ? names.begin()[*code] : "Unknown";
}

std::string_view memoryKind(std::optional<std::int64_t> code)
{
    return nameOfCode({"Pageable", "Pinned", "Device", "Array", "Managed", "Device Static", "Managed Static"}, code);
}

std::string_view copyKind(std::optional<std::int64_t> code)
{
    // The three kinds that start with UVM are migrations of unified memory.
    return nameOfCode({"Unknown", "HtoD", "DtoH", "HtoA", "AtoH", "AtoA", "AtoD", "DtoA", "DtoD", "HtoH", "PtoP",
                       "UVM HtoD", "UVM DtoH", "UVM DtoD"},
                      code);
}

/// Returns a call's name without CUPTI's suffixes. CUPTI adds the version of a function to its name, and a suffix if
/// each thread has a default stream of its own.
std::string callName(std::string name)
{
    static const RE2 kSuffixes(R"((_v\d+|_ptsz|_ptds)+$)");
    RE2::Replace(&name, kSuffixes, "");
    return name;
}

TraceHeader headerOf(const Database& database)
{
    TraceHeader header;
    for (Rows rows = database.select("TARGET_INFO_SESSION_START_TIME", {"utcEpochNs"}); rows.next();)
        header.baseNanos = rows.number(0).value_or(0);
    for (Rows rows = database.select("TARGET_INFO_SYSTEM_ENV", {"name", "value"}); rows.next();) {
        if (rows.text(0) == "Hostname")
            header.host = unicode::repairedUtf8(rows.text(1));
    }
    for (Rows rows = database.select("META_DATA_CAPTURE", {"name", "value"}); rows.next();) {
        if (rows.text(0) != "PROCESS_0:ENVIRONMENT_VARIABLE")
            continue;
        const std::string_view setting = rows.text(1);
        std::string_view value = text::after(setting, "=");
        if (value.starts_with('"'))
            value = text::before(value.substr(1), "\"");
        readRankFromEnvironment(text::before(setting, "="), value, header);
    }
    return header;
}

class NsightReader {
public:
    NsightReader(const Database& database, Reading& reading)
        : m_database(database), m_builder(reading.builder), m_trace(reading)
    {
    }

    void read()
    {
        m_trace.header = headerOf(m_database);
        readStrings();
        readNames();
        readGpus();
        readStreamKinds();
        readCalls();
        readOverhead();
        readGraphNodes();
        readKernels();
        readGraphLaunches();
        readCopies();
        readFills();
        readSynchronizations();
        readRanges();
        m_builder.notes().addAll(m_database.notes());
        m_trace.finish({.producer = "Nsight Systems",
                        .stacksHint = "Python stacks are not read from Nsight Systems. NVTX ranges give scopes, and "
                                      "torch.autograd.profiler.emit_nvtx gives ops.",
                        .flopsHint =
                            "Flops of matmuls are counted from shapes, which PyTorch adds to its NVTX ranges under "
                            "torch.autograd.profiler.emit_nvtx(record_shapes=True).",
                        .captureHint = "record the graph's capture too, with --cuda-graph-trace=node and under "
                                       "torch.autograd.profiler.emit_nvtx"});
    }

private:
    /// Holds one of the database's strings. Most are never used, so each is interned on first use.
    struct StoredString {
        std::string text;
        StringId id;
        StringId asCall;
    };

    struct GraphNode {
        std::optional<std::size_t> origin;
        /// The id of the node that this one is a clone of, or none.
        std::optional<std::int64_t> original;
    };

    /// Every row that `selectWork` gives starts with these columns.
    enum WorkColumn : std::uint8_t { Start, End, GlobalPid, DeviceId, StreamId, CorrelationId, GraphNodeId, FirstOwn };

    Rows selectWork(const std::string& table, std::initializer_list<std::string_view> ownColumns) const
    {
        std::vector<std::string_view> columns{"start",    "end",           "globalPid",  "deviceId",
                                              "streamId", "correlationId", "graphNodeId"};
        columns.insert(columns.end(), ownColumns);
        return m_database.select(table, columns);
    }

    SystemTrace::Work workOf(const Rows& rows, StringId name) const
    {
        const std::int64_t pid = threadOf(rows.number(GlobalPid)).pid;
        std::int64_t gpu = std::max<std::int64_t>(rows.number(DeviceId).value_or(0), 0);
        if (const auto physical = m_gpuOfCudaDevice.find({pid, gpu}); physical != m_gpuOfCudaDevice.end())
            gpu = physical->second;
        return {.interval = {rows.number(Start), rows.number(End)},
                .stream = {pid, gpu, rows.number(StreamId).value_or(0)},
                .name = name,
                .correlation = rows.number(CorrelationId),
                .nodeOrigin = originOfNode(pid, rows.number(GraphNodeId))};
    }

    /// Returns the origin of the node that was captured. The node that runs is a clone of that one, or of its clone.
    std::optional<std::size_t> originOfNode(std::int64_t pid, std::optional<std::int64_t> id) const
    {
        constexpr int kMostClones = 16;
        for (int level = 0; id && level < kMostClones; ++level) {
            const auto node = m_graphNodes.find({pid, *id});
            if (node == m_graphNodes.end())
                break;
            if (!node->second.original)
                return node->second.origin;
            id = node->second.original;
        }
        return std::nullopt;
    }

    void readGraphNodes()
    {
        enum : std::uint8_t { Time, Thread, Id, Original };
        for (Rows rows = m_database.select("CUDA_GRAPH_NODE_EVENTS",
                                           {"start", "globalTid", "graphNodeId", "originalGraphNodeId"});
             rows.next();) {
            const SystemTrace::HostThread thread = threadOf(rows.number(Thread));
            GraphNode& node = m_graphNodes[{thread.pid, rows.number(Id).value_or(0)}];
            // A clone has a row for its creation too.
            if (rows.number(Original).value_or(0) != 0 && rows.number(Original) != rows.number(Id))
                node.original = rows.number(Original);
            else if (!node.origin)
                node.origin = m_trace.addNodeOrigin(rows.number(Time), thread);
        }
    }

    StoredString* stored(std::optional<std::int64_t> id)
    {
        const auto found = id ? m_strings.find(*id) : m_strings.end();
        return found == m_strings.end() ? nullptr : &found->second;
    }

    StringId string(std::optional<std::int64_t> id)
    {
        StoredString* entry = stored(id);
        if (entry != nullptr && !entry->id)
            entry->id = m_trace.intern(entry->text);
        return entry != nullptr ? entry->id : StringId();
    }

    void readStrings()
    {
        // The program's whole output is one of these strings. One byte past the limit is enough to refuse it as a name.
        for (Rows rows = m_database.select("StringIds", {"id", "value"}); rows.next();)
            m_strings[rows.number(0).value_or(-1)].text = rows.text(1).substr(0, limits::kStringBytes + 1);
    }

    void readNames()
    {
        for (Rows rows = m_database.select("PROCESSES", {"globalPid", "name"}); rows.next();)
            m_trace.nameProcess(threadOf(rows.number(0)).pid, m_trace.intern(rows.text(1)));
        for (Rows rows = m_database.select("ThreadNames", {"globalTid", "nameId"}); rows.next();)
            m_trace.nameThread(threadOf(rows.number(0)), string(rows.number(1)));
    }

    void readGpus()
    {
        enum : std::uint8_t { Id, Name, Memory, Major, Minor, Multiprocessors, Warps, WarpSize, SharedMemory };
        Rows gpus =
            m_database.select("TARGET_INFO_GPU", {"id", "name", "totalMemory", "computeMajor", "computeMinor",
                                                  "smCount", "maxWarpsPerSm", "threadsPerWarp", "maxShmemPerSm"});
        while (gpus.next()) {
            const auto count = [&](int column) {
                return std::clamp<std::int64_t>(gpus.number(column).value_or(0), 0, INT32_MAX);
            };
            m_trace.header.gpus[gpus.number(Id).value_or(0)] = {
                unicode::repairedUtf8(gpus.text(Name)),
                {.memoryBytes = std::max<std::int64_t>(gpus.number(Memory).value_or(0), 0),
                 .major = count(Major),
                 .minor = count(Minor),
                 .multiprocessors = count(Multiprocessors),
                 .threadsPerMultiprocessor = count(Warps) * count(WarpSize),
                 .sharedMemoryBytesPerMultiprocessor = count(SharedMemory),
                 .warpSize = count(WarpSize)}};
        }
        // Under CUDA_VISIBLE_DEVICES every process may call its GPU 0.
        for (Rows rows = m_database.select("TARGET_INFO_CUDA_DEVICE", {"pid", "cudaId", "gpuId"}); rows.next();) {
            if (const std::int64_t gpu = rows.number(2).value_or(-1); gpu >= 0)
                m_gpuOfCudaDevice[{rows.number(0).value_or(0), rows.number(1).value_or(0)}] = gpu;
        }
    }

    void readStreamKinds()
    {
        enum Flag : std::uint8_t { Blocking = 1, Null = 3 };
        for (Rows rows = m_database.select("TARGET_INFO_CUDA_STREAM", {"processId", "streamId", "flag"});
             rows.next();) {
            if (const std::int64_t flag = rows.number(2).value_or(0); flag == Blocking || flag == Null) {
                m_trace.setStreamKind(rows.number(0).value_or(0), rows.number(1).value_or(0),
                                      flag == Null ? StreamKind::Null : StreamKind::Blocking);
            }
        }
    }

    void readCalls()
    {
        enum : std::uint8_t { Thread = End + 1, Name, Correlation };
        for (const char* table : {"CUPTI_ACTIVITY_KIND_RUNTIME", "CUPTI_ACTIVITY_KIND_DRIVER"}) {
            Rows rows = m_database.select(table, {"start", "end", "globalTid", "nameId", "correlationId"});
            while (rows.next()) {
                StoredString* name = stored(rows.number(Name));
                if (name != nullptr && !name->asCall)
                    name->asCall = m_trace.intern(callName(name->text));
                m_trace.addCall({rows.number(Start), rows.number(End)}, threadOf(rows.number(Thread)),
                                name != nullptr ? name->asCall : StringId(), rows.number(Correlation));
                m_callingThreads.insert(rows.number(Thread).value_or(0));
                m_firstCallNanos = std::min(m_firstCallNanos, rows.number(Start).value_or(m_firstCallNanos));
            }
        }
    }

    /// Reads the overhead that can hold up the program, which is that of its own threads from their first call on.
    void readOverhead()
    {
        enum : std::uint8_t { Thread = End + 1, Name };
        std::set<std::int64_t> pids;
        for (const std::int64_t thread : m_callingThreads)
            pids.insert(threadOf(thread).pid);
        for (const bool isOfCupti : {true, false}) {
            Rows rows = m_database.select(isOfCupti ? "CUPTI_ACTIVITY_KIND_OVERHEAD" : "PROFILER_OVERHEAD",
                                          {"start", "end", "globalTid", "nameId"});
            while (rows.next()) {
                const StoredString* name = stored(rows.number(Name));
                const bool isOnCallingThread = m_callingThreads.contains(rows.number(Thread).value_or(0));
                // CUPTI's own records may name no thread, which leaves no doubt only if there is one process.
                if (name == nullptr || rows.number(Start) < m_firstCallNanos ||
                    !(isOnCallingThread || (isOfCupti && pids.size() == 1)))
                    continue;
                m_trace.addOverhead({rows.number(Start), rows.number(End)},
                                    isOnCallingThread ? threadOf(rows.number(Thread)).pid : *pids.begin(),
                                    m_trace.intern((isOfCupti ? "" : "Profiler overhead: ") + name->text));
            }
        }
    }

    void readKernels()
    {
        enum : std::uint8_t { Name = FirstOwn, ShortName, Registers, Static, Dynamic, Grid, Block = Grid + 3 };
        Rows rows = selectWork("CUPTI_ACTIVITY_KIND_KERNEL",
                               {"demangledName", "shortName", "registersPerThread", "staticSharedMemory",
                                "dynamicSharedMemory", "gridX", "gridY", "gridZ", "blockX", "blockY", "blockZ"});
        const auto count = [&](int column) {
            return std::clamp<std::int64_t>(rows.number(column).value_or(0), 0, UINT32_MAX);
        };
        while (rows.next()) {
            const StringId name = string(rows.number(Name));
            m_trace.addKernel(workOf(rows, name ? name : string(rows.number(ShortName))),
                              SystemTrace::Launch{.grid = {count(Grid), count(Grid + 1), count(Grid + 2)},
                                                  .block = {count(Block), count(Block + 1), count(Block + 2)},
                                                  .registersPerThread = rows.number(Registers),
                                                  .sharedMemoryBytes = count(Static) + count(Dynamic)});
        }
    }

    void readGraphLaunches()
    {
        std::int64_t launchCount = 0;
        for (Rows rows = selectWork("CUPTI_ACTIVITY_KIND_GRAPH_TRACE", {"graphId"}); rows.next(); ++launchCount) {
            const StringId name = m_trace.intern(fmt::format("CUDA graph {}", rows.number(FirstOwn).value_or(0)));
            m_trace.addKernel(workOf(rows, name), std::nullopt);
        }
        if (launchCount > 0) {
            m_builder.notes().add("CUDA graphs were recorded whole, so each launch counts as one kernel that has no "
                                  "gaps; record with --cuda-graph-trace=node to see the kernels in them");
        }
    }

    void readCopies()
    {
        enum : std::uint8_t { Bytes = FirstOwn, Kind, From, To };
        for (Rows rows = selectWork("CUPTI_ACTIVITY_KIND_MEMCPY", {"bytes", "copyKind", "srcKind", "dstKind"});
             rows.next();) {
            const std::string name = fmt::format("Memcpy {} ({} -> {})", copyKind(rows.number(Kind)),
                                                 memoryKind(rows.number(From)), memoryKind(rows.number(To)));
            m_trace.addCopy(workOf(rows, m_builder.intern(name)), rows.number(Bytes));
        }
    }

    void readFills()
    {
        enum : std::uint8_t { Bytes = FirstOwn, Kind };
        for (Rows rows = selectWork("CUPTI_ACTIVITY_KIND_MEMSET", {"bytes", "memKind"}); rows.next();) {
            const std::string name = fmt::format("Memset ({})", memoryKind(rows.number(Kind)));
            m_trace.addCopy(workOf(rows, m_builder.intern(name)), rows.number(Bytes));
        }
    }

    /// Holds each record of an event, by its process, the event's id, and a number that rises with each of its records.
    using EventRecords = std::map<std::tuple<std::int64_t, std::int64_t, std::int64_t>, SystemTrace::Event>;

    /// The tables of waits and of events both have these columns after those of `selectWork`.
    enum EventColumn : std::uint8_t { EventId = FirstOwn, EventSyncId, SyncType };

    /// Returns the key of the current row's event. Exports from before 2025 have no `eventSyncId`, and there the
    /// correlation id says which record came last before a wait.
    static EventRecords::key_type eventKeyOf(const Rows& rows)
    {
        return {threadOf(rows.number(GlobalPid)).pid, rows.number(EventId).value_or(-1),
                rows.number(EventSyncId).value_or(rows.number(CorrelationId).value_or(0))};
    }

    static std::optional<SystemTrace::Event> eventAwaitedBy(const Rows& wait, const EventRecords& records)
    {
        const auto [pid, event, number] = eventKeyOf(wait);
        const auto later = records.upper_bound({pid, event, number});
        if (later == records.begin())
            return std::nullopt;
        const auto& [key, record] = *std::prev(later);
        const auto [recordPid, recordEvent, recordNumber] = key;
        const bool isIts =
            recordPid == pid && recordEvent == event && (recordNumber == number || !wait.number(EventSyncId));
        return isIts ? std::optional(record) : std::nullopt;
    }

    void readSynchronizations()
    {
        EventRecords records;
        for (Rows rows = selectWork("CUPTI_ACTIVITY_KIND_CUDA_EVENT", {"eventId", "eventSyncId"}); rows.next();)
            records[eventKeyOf(rows)] = {workOf(rows, {}).stream, rows.number(CorrelationId)};

        Rows rows = selectWork("CUPTI_ACTIVITY_KIND_SYNCHRONIZATION", {"eventId", "eventSyncId", "syncType"});
        while (rows.next()) {
            const std::string_view name = nameOfCode(
                {"Sync", "Event Sync", "Stream Wait Event", "Stream Sync", "Context Sync"}, rows.number(SyncType));
            SystemTrace::Work wait = workOf(rows, m_builder.intern(name));
            const std::optional<SystemTrace::Event> awaited = eventAwaitedBy(rows, records);
            // The host's wait for an event need not name a GPU.
            if (awaited && name == "Event Sync")
                wait.stream.gpu = awaited->stream.gpu;
            m_trace.addSynchronization(wait, awaited);
        }
    }

    void readRanges()
    {
        enum : std::uint8_t { Type = End + 1, Thread, EndThread, Text, TextId };
        enum EventType : std::uint8_t { Mark = 34, PushPop = 59, StartEnd = 60, FilePushPop = 70, FileStartEnd = 71 };
        Rows rows = m_database.select("NVTX_EVENTS",
                                      {"start", "end", "eventType", "globalTid", "endGlobalTid", "text", "textId"});
        while (rows.next()) {
            const StoredString* registered = stored(rows.number(TextId));
            const std::string_view text = registered != nullptr ? registered->text : rows.text(Text);
            const SystemTrace::RecordedTimes interval{rows.number(Start), rows.number(End)};
            const std::optional<std::int64_t> thread = rows.number(Thread);
            const std::int64_t type = rows.number(Type).value_or(interval.end ? PushPop : Mark);
            if (type == Mark) {
                m_trace.addMark(interval.start, threadOf(thread), text);
            } else if (type == PushPop || type == FilePushPop) {
                m_trace.addRange(interval, threadOf(thread), text, RangeKind::PushPop);
            } else if (type == StartEnd || type == FileStartEnd) {
                const std::optional<std::int64_t> endThread = rows.number(EndThread);
                const bool leavesThread = endThread && endThread != thread;
                m_trace.addRange(interval, threadOf(thread), text,
                                 leavesThread ? RangeKind::AcrossThreads : RangeKind::StartEnd);
            }
        }
    }

    const Database& m_database;
    ProfileBuilder& m_builder;
    SystemTrace m_trace;
    absl::flat_hash_set<std::int64_t> m_callingThreads;
    std::int64_t m_firstCallNanos = std::numeric_limits<std::int64_t>::max();
    absl::flat_hash_map<std::int64_t, StoredString> m_strings;
    /// Holds the nodes of graphs by their process and id.
    absl::flat_hash_map<std::pair<std::int64_t, std::int64_t>, GraphNode> m_graphNodes;
    /// Maps a pid and that process's CUDA device number to the physical GPU.
    absl::flat_hash_map<std::pair<std::int64_t, std::int64_t>, std::int64_t> m_gpuOfCudaDevice;
};

bool matchDatabase(const Database& database)
{
    const auto tables = {"CUPTI_ACTIVITY_KIND_KERNEL",
                         "CUPTI_ACTIVITY_KIND_RUNTIME",
                         "CUPTI_ACTIVITY_KIND_MEMCPY",
                         "CUPTI_ACTIVITY_KIND_GRAPH_TRACE",
                         "NVTX_EVENTS",
                         "StringIds"};
    // nvprof's tables have the same names, but other columns.
    return !database.has("StringTable") && std::ranges::any_of(tables, [&](auto table) { return database.has(table); });
}

JobClaim jobClaimOfNsight(InputStream& stream, SearchDepth)
{
    Progress unwatched;
    const TraceHeader header = headerOf(Database(stream, unwatched));
    JobClaim claim{header.rank, header.worldSize};
    if (header.baseNanos > 0)
        claim.startSeconds = static_cast<double>(header.baseNanos) / 1e9;
    return claim;
}

void readNsight(InputStream& stream, Reading& reading)
{
    const std::size_t sliceCount = reading.builder.profile().slices.size();
    const Database database(stream, reading.builder.progress());
    NsightReader(database, reading).read();
    if (reading.builder.profile().slices.size() == sliceCount && database.notes().all().empty()) {
        throw FileError("it is an export of Nsight Systems with no CUDA work and no NVTX ranges; record with "
                        "--trace=cuda,nvtx");
    }
}

} // namespace

FileFormat nsightFormat()
{
    return {.name = "an export of Nsight Systems",
            .content = Content::Trace,
            .read = readNsight,
            .matchDatabase = matchDatabase,
            .jobClaim = jobClaimOfNsight};
}

} // namespace opscope
