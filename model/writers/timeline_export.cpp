#include "base/json_text.h"
#include "base/text.h"
#include "profile/device_order.h"
#include "profile/flow_index.h"
#include "timeline/packing.h"
#include "writers/event_writer.h"
#include "writers/export_tables.h"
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

/// Appends `id` to `listed` unless it is none or there already, and keeps its position in `numbers`.
template <class IdType>
void numberOnce(IdType id, Column<IdType, std::uint32_t>& numbers, std::vector<IdType>& listed)
{
    if (!id || numbers[id] != kNoIndex)
        return;
    numbers[id] = static_cast<std::uint32_t>(listed.size());
    listed.push_back(id);
}

/// Writes each device as a process, and each row of its lanes as a thread. Both are numbered from 1.
class TimelineWriter {
public:
    TimelineWriter(const Report& report, SliceFilter::Settings settings)
        : m_report(report), m_profile(report.profile()), m_slices(m_profile.slices), m_filter(report, settings),
          m_range(m_profile, report.options.step, report.options.timeRange), m_threads(m_slices.size()),
          m_isShown(m_profile.devices.size()), m_processes(m_profile.devices.size()),
          m_opNumbers(m_profile.ops.size(), kNoIndex), m_detailsNumbers(m_profile.sliceDetails.size(), kNoIndex),
          m_arguments(*m_profile.arguments)
    {
    }

    void write(Sink& sink)
    {
        placeSlices();
        JsonWriter json(sink.text);
        json.beginObject();
        writeExportTables(m_profile, m_rows, m_range, json, sink);
        EventWriter events(json.newLine(), sink);
        writeNames(events);
        for (const SliceId slice : m_slices.ids()) {
            if (m_threads[slice] != 0)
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

    std::int64_t processOf(SliceId slice) const { return m_processes[m_profile.lanes[m_slices.lane[slice]].device]; }
    bool shows(const Counter& counter) const { return m_filter.shows(counter) && !counter.samples.empty(); }

    void placeLane(const Lane& lane)
    {
        const std::size_t first = m_threadNames.size();
        Nester nester;
        FirstFit firstFit;
        for (const SliceId slice : lane.slices) {
            const Ticks start = m_slices.start[slice];
            if (!m_filter.shows(slice) || !m_range.overlaps(start, m_slices.end(slice)))
                continue;
            const std::uint32_t row =
                lane.nests ? nester.place(start, m_slices.end(slice)) : firstFit.place(start, m_slices.end(slice));
            if (first + row == m_threadNames.size()) {
                const auto overflowOf = static_cast<std::uint32_t>(lane.nests && row > 0 ? first + 1 : 0);
                m_threadNames.push_back({lane.device, rowName(m_profile, lane, row), overflowOf});
            }
            m_threads[slice] = static_cast<std::uint32_t>(first + row + 1);
            m_isShown[lane.device] = true;
            numberOnce(m_slices.op[slice], m_opNumbers, m_rows.ops);
            // Only the Kernels view needs the details when the export is read back, and it looks only at an
            // accelerator's slices.
            if (m_slices.kind[slice] == SliceKind::Accelerator)
                numberOnce(m_slices.details[slice], m_detailsNumbers, m_rows.details);
        }
    }

    void placeSlices()
    {
        for (const Lane& lane : m_profile.lanes) {
            if (m_filter.shows(lane.device))
                placeLane(lane);
        }
        for (const Counter& counter : m_profile.counters) {
            if (shows(counter))
                m_isShown[counter.device] = true;
        }
        for (const DeviceId device : devicesInOrder(m_profile)) {
            if (m_isShown[device]) {
                m_rows.devices.push_back(device);
                m_processes[device] = std::ssize(m_rows.devices);
            }
        }
    }

    void writeNames(EventWriter& events) const
    {
        for (const DeviceId device : m_rows.devices) {
            const std::int64_t process = m_processes[device];
            events.nameProcess(process, m_profile.strings[m_profile.devices[device].title]);
            JsonWriter& json = events.beginEvent("M", "process_sort_index", process, 0);
            json.key("args").beginObject().key("sort_index").integer(process).endObject();
            json.endObject();
        }
        std::int64_t number = 0;
        for (const Thread& thread : m_threadNames)
            events.nameThread(m_processes[thread.device], ++number, thread.name);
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
        JsonWriter& json = events.beginEvent("X", sliceName(slice), processOf(slice), m_threads[slice]);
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
        json.key("opscope.op").integer(op ? std::int64_t{m_opNumbers[op]} : -1);
        if (const StepId step = m_slices.step[slice])
            json.key("opscope.step").integer(m_profile.steps[step].number);
        if (const std::uint32_t thread = m_threadNames[m_threads[slice] - 1].overflowOf)
            json.key("opscope.thread").integer(thread);
        if (m_slices.isSummed(slice) && m_slices.self[slice] != m_slices.duration[slice])
            json.key("opscope.self").integer(m_slices.self[slice]);
        if (m_slices.isSummed(slice) && m_slices.counted[slice] == 0)
            json.key("opscope.runs").integer(0);
        if (m_slices.kind[slice] == SliceKind::Accelerator && m_slices.details[slice])
            json.key("opscope.details").integer(m_detailsNumbers[m_slices.details[slice]]);
        // Names alone would not give back a kind of work that the producer stated.
        if (m_slices.kind[slice] == SliceKind::Accelerator &&
            (m_slices.work[slice] != WorkKind::Compute || m_profile.detailsOf(slice).statedWork))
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
        const std::uint32_t fromThread = m_threads[flow.from];
        const std::uint32_t toThread = m_threads[flow.to];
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
                JsonWriter& json = events.beginEvent(phase, name, processOf(slice), m_threads[slice]);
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
                const bool isInStep = sample.time >= m_filter.start() && sample.time <= m_filter.end();
                if (!isInStep || !m_range.overlaps(sample.time, sample.time))
                    continue;
                JsonWriter& json =
                    events.beginEvent("C", m_profile.strings[counter.name], m_processes[counter.device], 0);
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
    /// Holds the number of each slice's thread, or 0 if the slice is left out.
    Column<SliceId, std::uint32_t> m_threads;
    Column<DeviceId, bool> m_isShown;
    Column<DeviceId, std::int64_t> m_processes;
    std::vector<Thread> m_threadNames;
    ExportedRows m_rows;
    Column<OpId, std::uint32_t> m_opNumbers;
    Column<DetailsId, std::uint32_t> m_detailsNumbers;
    ArgumentStore::Reader m_arguments;
    std::string m_name;
};

} // namespace

void writeTimeline(const Report& report, SliceFilter::Settings settings, Sink& sink)
{
    TimelineWriter(report, settings).write(sink);
}

} // namespace opscope
