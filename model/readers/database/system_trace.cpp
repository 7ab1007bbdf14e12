#include "readers/database/system_trace.h"

#include "base/json_text.h"
#include "base/text.h"
#include "base/unicode.h"
#include "readers/database/range_text.h"
#include "readers/pytorch/kineto_keys.h"

#include <fmt/compile.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace opscope {
namespace {

using namespace kineto;

constexpr std::int64_t kNanosPerMicro = 1000;

} // namespace

SystemTrace::SystemTrace(Reading& reading)
    : m_reading(reading), m_builder(reading.builder), m_events(m_builder), m_callCategory(intern("cuda_runtime")),
      m_kernelCategory(intern("kernel")), m_copyCategory(intern("gpu_memcpy")),
      m_synchronizationCategory(intern("cuda_sync"))
{
}

std::optional<Ticks> SystemTrace::ticksOf(std::optional<std::int64_t> nanos)
{
    if (nanos && !m_originNanos)
        m_originNanos = nanos;
    const Wide ticks = Wide{nanos.value_or(0)} - m_originNanos.value_or(0);
    if (!nanos || ticks > kLongestTicks / 4 || ticks < -kLongestTicks / 4) {
        m_builder.notes().add("an event with no time, or one that is years from the others, was left out");
        return std::nullopt;
    }
    m_lastTime = std::max(m_lastTime, static_cast<Ticks>(ticks));
    return static_cast<Ticks>(ticks);
}

std::optional<Slice> SystemTrace::sliceOf(RecordedTimes interval, StringId name)
{
    const std::optional<Ticks> start = ticksOf(interval.start);
    const std::optional<Ticks> end = start ? ticksOf(interval.end) : std::nullopt;
    if (!start || !end)
        return std::nullopt;
    m_events.reserveForRest();
    if (*end < *start)
        m_builder.notes().add(repairs::kNegativeDuration);
    if (!name) {
        m_builder.notes().add("an event whose name is missing from the file is called (unnamed)");
        name = intern("(unnamed)");
    }
    return Slice{.start = *start, .duration = std::max<Ticks>(*end - *start, 0), .name = name};
}

std::uint32_t SystemTrace::process(std::int64_t pid, std::int64_t gpu)
{
    const auto [entry, isNew] = m_processes.try_emplace({pid, gpu}, m_events.processes.size());
    if (isNew && gpu == kHost)
        m_events.processes.push_back({intern(std::to_string(pid)), m_processNames[pid]});
    else if (isNew)
        m_events.processes.push_back({intern(std::to_string(gpu)), intern(fmt::format("GPU {}", gpu))});
    return entry->second;
}

LaneId SystemTrace::lane(std::int64_t pid, std::int64_t gpu, LaneKind kind, std::int64_t number)
{
    LaneId& id = m_lanes[{pid, gpu, kind, number}];
    if (id)
        return id;
    std::string name = fmt::format("stream {}", number);
    if (kind == LaneKind::Synchronization) {
        name = "synchronization";
    } else if (kind == LaneKind::Overhead) {
        name = "overhead";
    } else if (kind != LaneKind::Stream) {
        name = fmt::format("thread {}", number);
        if (const StringId stated = m_threadNames[{pid, number}])
            name += fmt::format(" ({})", m_builder[stated]);
        if (kind == LaneKind::RangesOfThread)
            name += " ranges";
    }
    const bool isOnlyDrawn = kind != LaneKind::Thread && kind != LaneKind::Stream;
    id = m_events.addLane({process(pid, gpu), intern(std::to_string(number)), isOnlyDrawn}, intern(name));
    if (kind == LaneKind::Stream)
        m_builder.setStreamKind(id, m_streamKinds[{pid, number}]);
    return id;
}

StringId SystemTrace::dimensionsText(const std::array<std::int64_t, 3>& dimensions)
{
    StringId& text = m_dimensionTexts[dimensions];
    if (!text)
        text = intern(fmt::format("[{}]", fmt::join(dimensions, ", ")));
    return text;
}

ArgumentsId SystemTrace::keepArguments()
{
    constexpr std::size_t kBlockBytes = std::size_t{128} << 10;
    if (m_arguments.empty())
        return {};
    m_arguments.front() = '{';
    m_arguments += '}';
    const ArgumentsId id(m_builder.profile().arguments->nextIndex() + m_packer.add(m_arguments));
    m_arguments.clear();
    if (m_packer.pendingBytes() > kBlockBytes)
        m_builder.addArguments(m_packer.finish());
    return id;
}

void SystemTrace::addCorrelation(Correlation correlation)
{
    if (!correlation)
        return;
    m_events.facts.add(kCorrelation.id, *correlation);
    if (m_reading.settings.keepArguments)
        fmt::format_to(std::back_inserter(m_arguments), FMT_COMPILE(",\"correlation\":{}"), *correlation);
}

void SystemTrace::addCall(RecordedTimes interval, HostThread thread, StringId name, Correlation correlation)
{
    std::optional<Slice> slice = sliceOf(interval, name);
    if (!slice)
        return;
    slice->lane = lane(thread.pid, kHost, LaneKind::Thread, thread.tid);
    addCorrelation(correlation);
    slice->arguments = keepArguments();
    m_events.addSlice(*slice, m_callCategory, m_events.facts.finish());
}

void SystemTrace::addOverhead(RecordedTimes interval, std::int64_t pid, StringId name)
{
    if (std::optional<Slice> slice = sliceOf(interval, name)) {
        slice->lane = lane(pid, kHost, LaneKind::Overhead, 0);
        m_events.addSlice(*slice, intern("overhead"), m_events.facts.finish());
    }
}

/// Returns the sizes that a range states, or none unless they are JSON.
StringId SystemTrace::sizesIn(std::string_view text)
{
    if (text.empty())
        return {};
    const StringId known = m_builder.profile().strings->find(text);
    if (!m_areValidSizes.get(known, [&] { return json::isValid(text); }))
        return {};
    return known ? known : intern(text);
}

void SystemTrace::addRange(RecordedTimes interval, HostThread thread, std::string_view text, RangeKind kind)
{
    const std::optional<Ticks> start = ticksOf(interval.start);
    const std::optional<Ticks> end = start && interval.end ? ticksOf(interval.end) : std::nullopt;
    if (!start || (interval.end && !end))
        return;

    const RangeText parsed = parseRangeText(text);
    const StringId sizes = sizesIn(parsed.sizes);
    if (m_reading.settings.keepArguments) {
        const auto out = std::back_inserter(m_arguments);
        if (parsed.opId)
            fmt::format_to(out, FMT_COMPILE(",\"op_id\":{}"), *parsed.opId);
        if (parsed.sequenceNumber)
            fmt::format_to(out, FMT_COMPILE(",\"seq\":{}"), *parsed.sequenceNumber);
        if (sizes)
            m_arguments.append(",\"sizes\":").append(parsed.sizes);
    }
    m_hasPyTorchOps = m_hasPyTorchOps || parsed.isFromPyTorch();
    m_rangesOfThread[{thread.pid, thread.tid}].push_back(
        {.start = *start,
         .end = end,
         .name = intern(parsed.name.empty() ? "(unnamed)" : parsed.name),
         .sizes = sizes,
         .arguments = keepArguments(),
         .sequenceNumber = parsed.sequenceNumber.value_or(-1),
         .kind = kind,
         .isOperator = parsed.isOperator()});
}

void SystemTrace::addMark(std::optional<std::int64_t> time, HostThread thread, std::string_view text)
{
    if (const std::optional<Ticks> ticks = ticksOf(time)) {
        m_events.marks.push_back(
            {.time = *ticks, .lane = lane(thread.pid, kHost, LaneKind::Thread, thread.tid), .name = intern(text)});
    }
}

std::optional<std::size_t> SystemTrace::addNodeOrigin(std::optional<std::int64_t> time, HostThread thread)
{
    const std::optional<Ticks> ticks = ticksOf(time);
    if (!ticks)
        return std::nullopt;
    m_nodeOrigins.push_back({lane(thread.pid, kHost, LaneKind::Thread, thread.tid), *ticks});
    return m_nodeOrigins.size() - 1;
}

void SystemTrace::addWork(const Work& work, Slice slice, StringId category)
{
    m_events.facts.add(kDevice.id, work.stream.gpu);
    addCorrelation(work.correlation);
    if (work.nodeOrigin)
        m_events.facts.add(kNodeOrigin.id, static_cast<std::int64_t>(*work.nodeOrigin));
    slice.lane = lane(work.stream.pid, work.stream.gpu, LaneKind::Stream, work.stream.number);
    slice.arguments = keepArguments();
    m_events.addSlice(slice, category, m_events.facts.finish());
}

void SystemTrace::addKernel(const Work& work, const std::optional<Launch>& launch)
{
    const std::optional<Slice> slice = sliceOf(work.interval, work.name);
    if (!slice)
        return;
    if (launch) {
        m_events.facts.add(kGrid.id, dimensionsText(launch->grid).index);
        m_events.facts.add(kBlock.id, dimensionsText(launch->block).index);
        if (launch->registersPerThread)
            m_events.facts.add(kRegisters.id, *launch->registersPerThread);
        if (launch->sharedMemoryBytes)
            m_events.facts.add(kSharedMemory.id, *launch->sharedMemoryBytes);
    }
    addWork(work, *slice, m_kernelCategory);
}

void SystemTrace::addCopy(const Work& work, std::optional<std::int64_t> bytes)
{
    const std::optional<Slice> slice = sliceOf(work.interval, work.name);
    if (!slice)
        return;
    if (bytes)
        m_events.facts.add(kCopiedBytes.id, *bytes);
    if (bytes && m_reading.settings.keepArguments)
        fmt::format_to(std::back_inserter(m_arguments), FMT_COMPILE(",\"bytes\":{}"), *bytes);
    addWork(work, *slice, m_copyCategory);
}

void SystemTrace::addSynchronization(const Work& work, const std::optional<Event>& awaited)
{
    // A process that has only waited, or a wait that names no GPU, gives no reason to show a GPU.
    if (!m_processes.contains({work.stream.pid, work.stream.gpu}))
        return;
    if (std::optional<Slice> slice = sliceOf(work.interval, work.name)) {
        slice->lane = lane(work.stream.pid, work.stream.gpu, LaneKind::Synchronization, 0);
        m_events.facts.add(kStream.id, work.stream.number);
        m_events.facts.add(kCorrelation.id, work.correlation.value_or(-1));
        if (awaited) {
            m_events.facts.add(kAwaitedStream.id, awaited->stream.number);
            m_events.facts.add(kEventRecord.id, awaited->correlation.value_or(-1));
        }
        m_events.addSlice(*slice, m_synchronizationCategory, m_events.facts.finish());
    }
}

/// Adds a thread's ranges as slices. A range is a scope of its thread unless it crosses another range or ends on
/// another thread. Then it is drawn on a lane beside the thread.
void SystemTrace::placeRanges(HostThread thread, std::vector<Range>& ranges)
{
    for (Range& range : ranges) {
        if (!range.end)
            m_builder.notes().add("a range that was never closed lasts to the end of the recording");
        else if (*range.end < range.start)
            m_builder.notes().add(repairs::kNegativeDuration);
        range.end = std::max(range.end.value_or(m_lastTime), range.start);
    }
    const auto isEarlier = [](const Range& a, const Range& b) {
        return a.start != b.start ? a.start < b.start : a.end > b.end;
    };
    if (!std::ranges::is_sorted(ranges, isEarlier))
        std::ranges::stable_sort(ranges, isEarlier);

    std::vector<Range*> open;
    for (Range& range : ranges) {
        range.nests = range.kind != RangeKind::AcrossThreads;
        while (range.nests && !open.empty() && open.back()->end < range.end) {
            Range& earlier = *open.back();
            const bool crosses = earlier.end > range.start;
            if (crosses && (earlier.kind == RangeKind::PushPop || range.kind == RangeKind::StartEnd)) {
                range.nests = false;
            } else {
                earlier.nests = !crosses;
                open.pop_back();
            }
        }
        if (range.nests)
            open.push_back(&range);
    }

    const StringId operatorCategory = intern("cpu_op");
    const StringId annotationCategory = intern("user_annotation");
    for (std::size_t i = 0; i < ranges.size(); ++i) {
        const Range& range = ranges[i];
        // Autograd's range around a backward function leaves the sequence number to that function.
        const bool borrows = range.sequenceNumber < 0 && i + 1 < ranges.size() && ranges[i + 1].end <= range.end &&
                             m_builder[range.name].starts_with("autograd::engine::evaluate_function");
        if (const std::int64_t number = ranges[borrows ? i + 1 : i].sequenceNumber; number >= 0)
            m_events.facts.add(kSequenceNumber.id, number);
        if (range.sizes)
            m_events.facts.add(kInputDims.id, range.sizes.index);
        if (!range.nests)
            m_builder.notes().add("a range that crosses another, or ends on another thread, is drawn but gets no time");
        const LaneKind kind = range.nests ? LaneKind::Thread : LaneKind::RangesOfThread;
        m_events.addSlice({.start = range.start,
                           .duration = range.end.value_or(range.start) - range.start,
                           .lane = lane(thread.pid, kHost, kind, thread.tid),
                           .name = range.name,
                           .arguments = range.arguments},
                          range.isOperator ? operatorCategory : annotationCategory, m_events.facts.finish());
    }
}

/// Makes a rank of each process that has used a GPU. Other processes, such as a data loader's workers, go with the
/// first rank.
void SystemTrace::assignRanks()
{
    std::map<std::int64_t, RankId> rankOfPid;
    for (const auto& [pidAndGpu, process] : m_processes) {
        if (pidAndGpu.second != kHost)
            rankOfPid[pidAndGpu.first];
    }
    const std::string stated = header.rank ? fmt::format("rank{}", *header.rank) : "";
    if (rankOfPid.size() < 2) {
        m_events.rank = m_reading.addRank(stated, header.host, header.worldSize);
        return;
    }
    for (auto& [pid, rank] : rankOfPid) {
        m_reading.expectAnotherRank();
        // The stated rank is the launcher's, which may be a whole host.
        rank = m_reading.addRank(fmt::format("pid{}", pid), header.host, 0);
    }
    m_events.rank = rankOfPid.begin()->second;
    for (const auto& [pidAndGpu, process] : m_processes) {
        if (const auto rank = rankOfPid.find(pidAndGpu.first); rank != rankOfPid.end())
            m_events.processes[process].rank = rank->second;
    }
}

void SystemTrace::finish(KinetoDialect dialect)
{
    for (auto& [thread, ranges] : m_rangesOfThread) {
        m_builder.progress().check();
        placeRanges({thread.first, thread.second}, ranges);
        std::vector<Range>().swap(ranges);
    }
    m_builder.addArguments(m_packer.finish());
    if (m_events.sliceIds().size() == 0)
        return;

    m_builder.stateBase(Wide{header.baseNanos} * 1000);
    m_events.clock = {kNanosPerMicro, (Wide{m_originNanos.value_or(0)} + header.baseNanos) * 1000};
    assignRanks();
    m_events.sort();
    dialect.nodeOrigins = std::move(m_nodeOrigins);
    dialect.statesRanks = true;
    dialect.statesGridsInBlocks = true;
    dialect.runsPyTorch = m_hasPyTorchOps;
    if (m_hasPyTorchOps)
        dialect.producer = "PyTorch under " + dialect.producer;
    m_events.map(*mappingInDialect(m_events, header, std::move(dialect)));
}

void readRankFromEnvironment(std::string_view variable, std::string_view value, TraceHeader& header)
{
    const std::optional<std::int64_t> number = text::toInteger(value);
    if (number.value_or(-1) < 0)
        return;
    // torchrun may itself be one task of MPI or Slurm, so its variables take precedence.
    const bool isOtherRank = variable == "OMPI_COMM_WORLD_RANK" || variable == "PMI_RANK" || variable == "SLURM_PROCID";
    if (variable == "RANK" || (isOtherRank && !header.rank))
        header.rank = number;
    const bool isOtherSize = variable == "OMPI_COMM_WORLD_SIZE" || variable == "PMI_SIZE";
    if (variable == "WORLD_SIZE" || (isOtherSize && header.worldSize == 0))
        header.worldSize = number.value_or(0);
}

} // namespace opscope
