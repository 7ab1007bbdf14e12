#pragma once

#include "readers/pytorch/kineto_mapping.h"
#include "readers/reading.h"

#include <absl/container/flat_hash_map.h>

#include <array>

namespace opscope {

/// Collects what a profiler that watches a process from outside has recorded: runtime calls, marked ranges and the work
/// of GPUs. It words them as PyTorch's profiler would, so that they get the same meaning. Times are in nanoseconds.
class SystemTrace {
public:
    struct RecordedTimes {
        std::optional<std::int64_t> start;
        std::optional<std::int64_t> end;
    };
    struct HostThread {
        std::int64_t pid = 0;
        std::int64_t tid = 0;
    };
    struct Stream {
        std::int64_t pid = 0;
        std::int64_t gpu = 0;
        std::int64_t number = 0;
    };
    /// A correlation id joins a call to the work that it launched, within one process.
    using Correlation = std::optional<std::int64_t>;
    struct Work {
        RecordedTimes interval;
        Stream stream;
        StringId name;
        Correlation correlation;
        /// For the work of a graph, this is what `addNodeOrigin` has returned for its node.
        std::optional<std::size_t> nodeOrigin;
    };
    /// Holds the stream that an event was recorded on, and the id of the call which did that.
    struct Event {
        Stream stream;
        Correlation correlation;
    };
    struct Launch {
        /// The grid is counted in blocks, and a block in threads.
        std::array<std::int64_t, 3> grid{};
        std::array<std::int64_t, 3> block{};
        std::optional<std::int64_t> registersPerThread;
        std::optional<std::int64_t> sharedMemoryBytes;
    };
    enum class RangeKind : std::uint8_t {
        PushPop,
        /// The range may overlap others in any way.
        StartEnd,
        /// The range starts on one thread and ends on another.
        AcrossThreads,
    };

    explicit SystemTrace(Reading& reading);

    /// Interns `text`, and repairs it with a note if it is not UTF-8.
    StringId intern(std::string_view text) { return m_builder.intern(text); }
    /// Processes and threads must be named before any event is added.
    void nameProcess(std::int64_t pid, StringId name) { m_processNames[pid] = name; }
    void nameThread(HostThread thread, StringId name) { m_threadNames[{thread.pid, thread.tid}] = name; }

    void addCall(RecordedTimes interval, HostThread thread, StringId name, Correlation correlation);
    /// Adds time that the profiler or the driver takes for itself in a process, which is drawn but not summed.
    void addOverhead(RecordedTimes interval, std::int64_t pid, StringId name);
    /// Adds a marked range. One with no end lasts to the end of the recording.
    void addRange(RecordedTimes interval, HostThread thread, std::string_view text, RangeKind kind);
    void addMark(std::optional<std::int64_t> time, HostThread thread, std::string_view text);
    /// Records that a thread made a node of a graph, and returns a number for that. It is none without a time.
    std::optional<std::size_t> addNodeOrigin(std::optional<std::int64_t> time, HostThread thread);
    void addKernel(const Work& work, const std::optional<Launch>& launch);
    /// Adds a copy or a fill. Its name must have the form of `Memcpy HtoD (Pageable -> Device)` or `Memset (Device)`.
    void addCopy(const Work& work, std::optional<std::int64_t> bytes);
    /// Adds a wait for a GPU, which is drawn but not summed. `awaited` is none if it waits for no event that is known.
    void addSynchronization(const Work& work, const std::optional<Event>& awaited);
    /// States how a process's stream is ordered against its others. Call it before any event is added.
    void setStreamKind(std::int64_t pid, std::int64_t stream, StreamKind kind) { m_streamKinds[{pid, stream}] = kind; }

    /// Holds the rank, host, GPUs and epoch, as far as the file states them.
    TraceHeader header;

    /// Adds all that was collected to the recording.
    void finish(KinetoDialect dialect);

private:
    /// A lane's kind, with the number of its thread or stream, tells it from the other lanes of its process.
    enum class LaneKind : std::uint8_t { Thread, RangesOfThread, Stream, Synchronization, Overhead };
    static constexpr std::int64_t kHost = -1;

    struct Range {
        Ticks start = 0;
        std::optional<Ticks> end;
        StringId name;
        StringId sizes;
        ArgumentsId arguments;
        std::int64_t sequenceNumber = -1;
        RangeKind kind = RangeKind::PushPop;
        bool isOperator = false;
        bool nests = true;
    };

    std::optional<Ticks> ticksOf(std::optional<std::int64_t> nanos);
    std::optional<Slice> sliceOf(RecordedTimes interval, StringId name);
    std::uint32_t process(std::int64_t pid, std::int64_t gpu);
    LaneId lane(std::int64_t pid, std::int64_t gpu, LaneKind kind, std::int64_t number);
    StringId dimensionsText(const std::array<std::int64_t, 3>& dimensions);
    StringId sizesIn(std::string_view text);
    ArgumentsId keepArguments();
    /// Gives the next slice its correlation id, if it has one.
    void addCorrelation(Correlation correlation);
    void addWork(const Work& work, Slice slice, StringId category);
    void placeRanges(HostThread thread, std::vector<Range>& ranges);
    void assignRanks();

    Reading& m_reading;
    ProfileBuilder& m_builder;
    Events m_events;
    StringId m_callCategory;
    StringId m_kernelCategory;
    StringId m_copyCategory;
    StringId m_synchronizationCategory;

    std::optional<std::int64_t> m_originNanos;
    Ticks m_lastTime = 0;
    std::map<std::int64_t, StringId> m_processNames;
    std::map<std::pair<std::int64_t, std::int64_t>, StringId> m_threadNames;
    std::map<std::pair<std::int64_t, std::int64_t>, StreamKind> m_streamKinds;
    /// Maps a pid and a GPU, or `kHost`, to a position in `Events::processes`.
    std::map<std::pair<std::int64_t, std::int64_t>, std::uint32_t> m_processes;
    absl::flat_hash_map<std::tuple<std::int64_t, std::int64_t, LaneKind, std::int64_t>, LaneId> m_lanes;
    absl::flat_hash_map<std::array<std::int64_t, 3>, StringId> m_dimensionTexts;
    std::map<std::pair<std::int64_t, std::int64_t>, std::vector<Range>> m_rangesOfThread;
    Memo<StringId, bool> m_areValidSizes;
    std::vector<NodeOrigin> m_nodeOrigins;
    /// Holds the JSON members of the next slice's arguments, each after a comma.
    std::string m_arguments;
    ArgumentStore::Packer m_packer;
    bool m_hasPyTorchOps = false;
};

/// Sets the header's rank or world size from one variable of the environment that a launcher gave a process. Other
/// variables are ignored.
void readRankFromEnvironment(std::string_view variable, std::string_view value, TraceHeader& header);

} // namespace opscope
