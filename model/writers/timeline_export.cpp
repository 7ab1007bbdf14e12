#include "base/json_text.h"
#include "base/text.h"
#include "profile/device_order.h"
#include "profile/export_format.h"
#include "profile/flow_index.h"
#include "timeline/packing.h"
#include "writers/event_writer.h"
#include "writers/export_opening.h"
#include "writers/writers.h"

#include <array>

namespace opscope {
namespace {

/// The keys that an export adds to a slice's arguments start with this prefix.
constexpr std::string_view kOwnKeyPrefix = "opscope.";

/// Begins an object with the arguments that were recorded for a slice, without those that an earlier export added.
/// Returns whether there are any.
bool beginRecordedArguments(JsonWriter& json, std::string_view arguments)
{
    // Nearly all arguments come from a profiler, and copying those is much faster than parsing them.
    if (!arguments.empty() && !text::contains(arguments, kOwnKeyPrefix)) {
        json.beginObjectWith(arguments);
        return text::contains(arguments, ":");
    }
    json.beginObject();
    bool hasAny = false;
    for (const json::Member& member : json::membersOf(arguments)) {
        if (member.key.starts_with(kOwnKeyPrefix))
            continue;
        json.key(member.key).raw(member.value);
        hasAny = true;
    }
    return hasAny;
}

/// Writes each device as a process, and each row of its lanes as a thread. Both are numbered from 1.
class TimelineWriter {
public:
    TimelineWriter(const Report& report, SliceFilter::Settings settings)
        : m_report(report), m_profile(report.profile()), m_slices(m_profile.slices), m_filter(report, settings),
          m_range(m_profile, report.options.step, report.options.timeRange), m_part(m_profile),
          m_isShown(m_profile.devices.size()), m_isReferredTo(m_slices.size()), m_arguments(*m_profile.arguments)
    {
    }

    void write(Sink& sink)
    {
        placeSlices();
        placeMemory();
        findReferredSlices();
        JsonWriter json(sink.text);
        json.beginObject();
        writeExportOpening(m_profile, m_part, m_range, json, sink);
        EventWriter events(json.newLine(), sink);
        writeNames(events);
        for (const SliceId slice : m_slices.ids()) {
            if (m_part.holds(slice))
                writeSlice(events, slice);
        }
        writeArrows(events);
        writeCounters(events);
        events.finish();
    }

private:
    struct Thread {
        DeviceId device;
        std::string name;
        /// An extra row holds the slices of a thread that do not nest in the others. For such a row this is the number
        /// of that thread, and for any other it is 0.
        std::uint32_t overflowOf = 0;
    };

    std::int64_t processOf(DeviceId device) const { return m_part.devices[device] + 1; }
    std::int64_t processOf(SliceId slice) const { return processOf(m_profile.lanes[m_slices.lane[slice]].device); }
    bool shows(const Counter& counter) const { return m_filter.shows(counter) && !counter.samples.empty(); }

    bool shows(const Sample& sample) const
    {
        const bool isInStep = sample.time >= m_filter.start() && sample.time <= m_filter.end();
        return (isInStep || !m_range.step()) && m_range.overlaps(sample.time, sample.time);
    }

    bool showsAllOf(const Counter& pool) const
    {
        if (!m_filter.shows(pool) || m_part.devices[pool.device] == kAbsentInExport)
            return false;
        // A RunMetadata may give blocks and no samples.
        if (pool.samples.empty())
            return !m_range.step() || m_profile.steps.size() == 1;
        return shows(pool.samples.front()) && shows(pool.samples.back());
    }

    void placeLane(LaneId id)
    {
        const Lane& lane = m_profile.lanes[id];
        const std::size_t first = m_threadNames.size();
        Nester nester;
        FirstFit firstFit;
        for (const SliceId slice : lane.slices) {
            const Ticks start = m_slices.start[slice];
            if (!m_filter.shows(slice) || !m_range.overlaps(start, m_slices.end(slice))) {
                m_part.hasWholeSteps = m_part.hasWholeSteps && !m_filter.isInPeriod(slice);
                continue;
            }
            const std::uint32_t row =
                lane.nests ? nester.place(start, m_slices.end(slice)) : firstFit.place(start, m_slices.end(slice));
            if (first + row == m_threadNames.size()) {
                const auto overflowOf = static_cast<std::uint32_t>(lane.nests && row > 0 ? first + 1 : 0);
                m_threadNames.push_back({lane.device, rowName(m_profile, lane, row), overflowOf});
                m_part.laneOfThread.push_back(id);
            }
            m_part.threadOf[slice] = static_cast<std::uint32_t>(first + row + 1);
            m_isShown[lane.device] = true;
            m_part.ops.add(m_slices.op[slice]);
            m_part.details.add(m_slices.details[slice]);
        }
    }

    void placeSlices()
    {
        m_part.hasWholeSteps = !m_profile.isPartialExport && m_slices.size() > 0;
        for (const LaneId lane : m_profile.lanes.ids()) {
            if (m_filter.shows(m_profile.lanes[lane].device))
                placeLane(lane);
        }
        // A trace's parameters are ops that never run.
        for (const OpId op : m_profile.ops.ids()) {
            if (m_part.hasWholeSteps && m_profile.mean == Mean::PerStep && m_profile.ops[op].parameters > 0)
                m_part.ops.add(op);
        }
        for (const Counter& counter : m_profile.counters) {
            if (shows(counter))
                m_isShown[counter.device] = true;
        }
        for (const DeviceId device : devicesInOrder(m_profile)) {
            if (m_isShown[device])
                m_part.devices.add(device);
        }
    }

    /// Decides whether the blocks of memory are exported. They refer to their pool's samples, so they need all of
    /// those.
    void placeMemory()
    {
        // The blocks are part of the text before the events, whose length has a limit.
        constexpr std::size_t kMostBlocks = 750'000;
        std::size_t blockCount = 0;
        bool hasAllSamples = true;
        for (const Counter& counter : m_profile.counters) {
            blockCount += counter.allocations.size();
            if (counter.isLedger || !counter.allocations.empty())
                hasAllSamples = hasAllSamples && showsAllOf(counter);
        }
        m_part.hasMemory = hasAllSamples && blockCount <= kMostBlocks && (m_part.hasWholeSteps || blockCount == 0);
        if (!m_part.hasMemory) {
            // Only the memory shows that a recording without kernels is of a program that has some.
            const auto lacksWork = [](const Rank& rank) { return !rank.unrecorded.empty(); };
            if (!m_slices.any(SliceKind::Accelerator) && std::ranges::any_of(m_profile.ranks, lacksWork))
                m_part.hasWholeSteps = false;
            return;
        }
        for (const Counter& counter : m_profile.counters) {
            for (const Allocation& block : counter.allocations)
                m_part.ops.add(block.op);
        }
    }

    void findReferredSlices()
    {
        const auto refer = [&](SliceId from, SliceId to) {
            if (m_part.holds(from) && m_part.holds(to))
                m_isReferredTo[to] = true;
        };
        for (const SliceId slice : m_slices.ids()) {
            refer(slice, m_slices.parent[slice]);
            refer(slice, m_slices.launcher[slice]);
        }
        for (const RecordedWait& wait : *m_profile.recordedWaits) {
            refer(wait.call, wait.call);
            refer(wait.call, wait.eventRecord);
        }
    }

    void writeNames(EventWriter& events) const
    {
        for (const DeviceId device : m_part.devices.ids()) {
            const std::int64_t process = processOf(device);
            events.nameProcess(process, m_profile.strings[m_profile.devices[device].title]);
            JsonWriter& json = events.beginEvent("M", "process_sort_index", process, 0);
            json.key("args").beginObject().key("sort_index").integer(process).endObject();
            json.endObject();
        }
        std::int64_t number = 0;
        for (const Thread& thread : m_threadNames)
            events.nameThread(processOf(thread.device), ++number, thread.name);
    }

    /// Returns the slice's name, or its op's name if it has none. The result is valid until the next call.
    std::string_view sliceName(SliceId slice)
    {
        const OpId op = m_slices.op[slice];
        if (m_slices.name[slice] || !op)
            return m_profile.strings[m_slices.name[slice]];
        m_profile.writeName(m_profile.ops[op].path, m_name);
        return m_name;
    }

    void writeSlice(EventWriter& events, SliceId slice)
    {
        static constexpr std::array<std::string_view, 4> kCategoryOfKind{"cpu", "accelerator", "drawn", "python"};
        JsonWriter& json = events.beginEvent("X", sliceName(slice), processOf(slice), m_part.threadOf[slice]);
        json.key("cat").string(kCategoryOfKind[static_cast<std::size_t>(m_slices.kind[slice])]);
        json.key("ts").micros(exportedOrigin(m_profile) + m_slices.start[slice], m_profile.ticksPerMicro);
        json.key("dur").micros(m_slices.duration[slice], m_profile.ticksPerMicro);
        writeArguments(json.key("args"), slice);
        json.endObject();
    }

    void writeArguments(JsonWriter& json, SliceId slice)
    {
        const OpId op = m_slices.op[slice];
        const bool hasRecorded = beginRecordedArguments(json, m_arguments[m_slices.arguments[slice]]);
        if (op && !hasRecorded)
            json.key("op").string(m_profile.strings[m_profile.ops[op].type]);
        json.key("opscope.op").integer(m_part.ops[op]);
        if (m_isReferredTo[slice])
            json.key("opscope.id").integer(slice.index);
        if (m_part.holds(m_slices.parent[slice]))
            json.key("opscope.parent").integer(m_slices.parent[slice].index);
        if (m_part.holds(m_slices.launcher[slice]))
            json.key("opscope.launcher").integer(m_slices.launcher[slice].index);
        if (const StepId step = m_slices.step[slice])
            json.key("opscope.step").integer(m_profile.steps[step].number);
        if (const std::uint32_t thread = m_threadNames[m_part.threadOf[slice] - 1].overflowOf)
            json.key("opscope.thread").integer(thread);
        if (m_slices.isSummed(slice) && m_slices.self[slice] != m_slices.duration[slice])
            json.key("opscope.self").integer(m_slices.self[slice]);
        if (m_slices.isSummed(slice) && m_slices.counted[slice] == 0)
            json.key("opscope.runs").integer(0);
        if (m_slices.details[slice])
            json.key("opscope.details").integer(m_part.details[m_slices.details[slice]]);
        // Names alone would not give back a kind of work that the producer stated.
        if ((m_slices.kind[slice] == SliceKind::Accelerator && m_slices.work[slice] != WorkKind::Compute) ||
            m_profile.detailsOf(slice).statedWork)
            json.key("opscope.work").integer(static_cast<std::int64_t>(m_slices.work[slice]));
        json.endObject();
    }

    /// Returns the time at which to draw the arrow's tail. An end of an arrow binds to the slice around its time, so it
    /// must not fall on the next slice's start.
    Ticks insideSource(const Flow& flow) const
    {
        const Ticks leaves = departure(m_slices, flow);
        const bool leavesAtEnd = leaves == m_slices.end(flow.from) && leaves > m_slices.start[flow.from];
        return leavesAtEnd ? leaves - 1 : leaves;
    }

    bool shows(const Flow& flow) const
    {
        const std::uint32_t fromThread = m_part.threadOf[flow.from];
        const std::uint32_t toThread = m_part.threadOf[flow.to];
        if (fromThread == 0 || toThread == 0)
            return false;
        return flow.kind != FlowKind::Tensor || fromThread != toThread;
    }

    void writeArrows(EventWriter& events) const
    {
        static constexpr std::array<std::string_view, 4> kNameOfKind{"tensor", "launch", "backward", "flow"};
        std::int64_t id = 0;
        for (const Flow& flow : flowsOf(*m_report.index).all()) {
            if (!shows(flow))
                continue;
            ++id;
            const std::string_view name = kNameOfKind[static_cast<std::size_t>(flow.kind)];
            const auto beginArrowEvent = [&](std::string_view phase, SliceId slice, Ticks time) -> JsonWriter& {
                JsonWriter& json = events.beginEvent(phase, name, processOf(slice), m_part.threadOf[slice]);
                json.key("cat").string("DataFlow");
                json.key("id").integer(id);
                return json.key("ts").micros(exportedOrigin(m_profile) + time, m_profile.ticksPerMicro);
            };
            beginArrowEvent("s", flow.from, insideSource(flow)).endObject();
            // "bp":"e" binds the arrow's head to the slice that encloses it, rather than to the next one.
            beginArrowEvent("f", flow.to, m_slices.start[flow.to]).key("bp").string("e").endObject();
        }
    }

    void writeCounters(EventWriter& events) const
    {
        for (const Counter& counter : m_profile.counters) {
            if (!shows(counter))
                continue;
            const std::string_view series = counter.isBytes ? "bytes" : "value";
            for (const Sample& sample : counter.samples) {
                if (!shows(sample))
                    continue;
                JsonWriter& json =
                    events.beginEvent("C", m_profile.strings[counter.name], processOf(counter.device), 0);
                json.key("ts").micros(exportedOrigin(m_profile) + sample.time, m_profile.ticksPerMicro);
                json.key("args").beginObject().key(series).number(sample.value).endObject();
                json.endObject();
            }
        }
    }

    const Report& m_report;
    const Profile& m_profile;
    const Slices& m_slices;
    SliceFilter m_filter;
    Period m_range;
    ExportedPart m_part;
    Column<DeviceId, bool> m_isShown;
    /// Says which slices need an id, since other slices or the tables refer to them.
    Column<SliceId, bool> m_isReferredTo;
    std::vector<Thread> m_threadNames;
    ArgumentStore::Reader m_arguments;
    std::string m_name;
};

} // namespace

void writeTimeline(const Report& report, SliceFilter::Settings settings, Sink& sink)
{
    TimelineWriter(report, settings).write(sink);
}

} // namespace opscope
