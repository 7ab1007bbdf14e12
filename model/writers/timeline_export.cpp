#include "base/json_text.h"
#include "base/text.h"
#include "profile/device_order.h"
#include "timeline/packing.h"
#include "writers/event_writer.h"
#include "writers/export_tables.h"
#include "writers/writers.h"

#include <fmt/format.h>

namespace opscope {
namespace {

class TimelineWriter {
public:
    TimelineWriter(const Report& report, SliceFilter::Settings settings)
        : m_report(report), m_profile(report.profile()), m_runs(m_profile.runs), m_filter(report, settings),
          m_range(m_profile, report.options.step, report.options.timeRange), m_threads(m_runs.size()),
          m_processes(m_profile.devices.size()), m_opNumbers(m_profile.ops.size(), kNoIndex),
          m_arguments(m_profile.arguments)
    {
    }

    void write(Sink& sink)
    {
        placeSlices();
        sink.text += '{';
        writeExportTables(m_profile, m_ops, m_devices, m_range, sink);
        sink.text += ",\n";
        EventWriter events(sink);
        for (const DeviceId device : m_devices) {
            events.title("process_name", m_processes[device], 0, m_profile.strings[m_profile.devices[device].title]);
            events.begin('M', "process_sort_index", m_processes[device], 0)
                .number(R"(,"args":{"sort_index":)", m_processes[device])
                .raw("}");
        }
        for (std::size_t i = 0; i < m_threadNames.size(); ++i)
            events.title("thread_name", m_processes[m_threadNames[i].first], static_cast<std::int64_t>(i) + 1,
                         m_threadNames[i].second);
        for (const RunId run : m_runs.ids()) {
            if (m_threads[run] != 0)
                writeSlice(events, run);
        }
        writeArrows(events);
        writeCounters(events);
        events.finish();
    }

private:
    std::int64_t processOf(RunId run) const { return m_processes[m_profile.lanes[m_runs.lane[run]].device]; }
    bool shows(const Counter& counter) const { return m_filter.shows(counter) && !counter.samples.empty(); }

    void placeLane(const Lane& lane)
    {
        const std::size_t first = m_threadNames.size();
        Nester nester;
        FirstFit firstFit;
        for (const RunId run : lane.runs) {
            const Ticks start = m_runs.start[run];
            if (!m_filter.shows(run) || !m_range.overlaps(start, m_runs.end(run)))
                continue;
            const std::uint32_t row =
                lane.nests ? nester.place(start, m_runs.end(run)) : firstFit.place(start, m_runs.end(run));
            if (first + row == m_threadNames.size())
                m_threadNames.emplace_back(lane.device, rowName(m_profile, lane, row));
            m_threads[run] = static_cast<std::uint32_t>(first + row + 1);
            m_processes[lane.device] = 1;
            if (const OpId op = m_runs.op[run]; op && m_opNumbers[op] == kNoIndex) {
                m_opNumbers[op] = static_cast<std::uint32_t>(m_ops.size());
                m_ops.push_back(op);
            }
        }
    }

    void placeSlices()
    {
        for (const Lane& lane : m_profile.lanes) {
            if (m_filter.shows(lane.device))
                placeLane(lane);
        }
        for (const Counter& counter : m_profile.counters)
            m_processes[counter.device] |= shows(counter) ? 1 : 0;
        for (const DeviceId device : devicesInOrder(m_profile)) {
            if (m_processes[device] != 0) {
                m_devices.push_back(device);
                m_processes[device] = std::ssize(m_devices);
            }
        }
    }

    /// The members of the slice's own arguments, without those that an earlier export added.
    std::string_view recordedArguments(RunId run)
    {
        std::string_view members = m_arguments[m_runs.arguments[run]];
        if (members.size() <= 2)
            return {};
        members = text::trimmed(members.substr(1, members.size() - 2));
        std::string_view own = text::trimmed(text::before(members, "\"opscope.op\""));
        if (own.size() == members.size())
            return members;
        own.remove_suffix(own.ends_with(',') ? 1 : 0);
        // The same letters may stand inside a value.
        return json::isValid(fmt::format("{{{}}}", own)) ? own : members;
    }

    void writeSlice(EventWriter& events, RunId run)
    {
        static constexpr std::array<std::string_view, 4> kCategories{R"(,"cat":"cpu")", R"(,"cat":"accelerator")",
                                                                     R"(,"cat":"drawn")", R"(,"cat":"python")"};
        const OpId op = m_runs.op[run];
        if (op && !m_runs.name[run])
            m_profile.writeName(m_profile.ops[op].path, m_name);
        events
            .begin('X', op && !m_runs.name[run] ? m_name : m_profile.strings[m_runs.name[run]], processOf(run),
                   m_threads[run])
            .raw(kCategories[static_cast<std::size_t>(m_runs.kind[run])])
            .time(",\"ts\":", m_profile.origin + m_runs.start[run], m_profile.ticksPerMicro)
            .time(",\"dur\":", m_runs.duration[run], m_profile.ticksPerMicro);
        const std::string_view recorded = recordedArguments(run);
        events.raw(",\"args\":{").raw(recorded).raw(recorded.empty() ? "" : ",");
        if (op && recorded.empty())
            events.string("\"op\":", m_profile.strings[m_profile.ops[op].type]).raw(",");
        events.number("\"opscope.op\":", op ? std::int64_t{m_opNumbers[op]} : -1);
        if (const StepId step = m_runs.step[run])
            events.number(",\"opscope.step\":", m_profile.steps[step].number);
        if (m_runs.isSummed(run) && m_runs.self[run] != m_runs.duration[run])
            events.number(",\"opscope.self\":", m_runs.self[run]);
        events.raw(m_runs.isSummed(run) && m_runs.counted[run] == 0 ? ",\"opscope.runs\":0}" : "}");
    }

    /// An end of an arrow binds to the slice around its time, so it must not fall on the next slice's start.
    Ticks insideSource(const Flow& flow) const
    {
        const Ticks leaves = departure(m_runs, flow);
        return leaves == m_runs.end(flow.from) && leaves > m_runs.start[flow.from] ? leaves - 1 : leaves;
    }

    void writeArrows(EventWriter& events) const
    {
        static constexpr std::array<std::string_view, 4> kNames{"tensor", "launch", "backward", "flow"};
        std::int64_t id = 0;
        for (const Flow& flow : m_report.index->flows().all()) {
            if (m_threads[flow.from] == 0 || m_threads[flow.to] == 0 ||
                (flow.kind == FlowKind::Tensor && m_threads[flow.from] == m_threads[flow.to]))
                continue;
            const auto writeEnd = [&](char phase, RunId run, Ticks time) -> EventWriter& {
                return events.begin(phase, kNames[static_cast<std::size_t>(flow.kind)], processOf(run), m_threads[run])
                    .number(R"(,"cat":"DataFlow","id":)", id)
                    .time(",\"ts\":", m_profile.origin + time, m_profile.ticksPerMicro);
            };
            ++id;
            writeEnd('s', flow.from, insideSource(flow));
            writeEnd('f', flow.to, m_runs.start[flow.to]).raw(R"(,"bp":"e")");
        }
    }

    void writeCounters(EventWriter& events) const
    {
        for (const Counter& counter : m_profile.counters) {
            for (const Sample& sample : shows(counter) ? std::span(counter.samples) : std::span<const Sample>()) {
                if (sample.time < m_filter.start() || sample.time > m_filter.end() ||
                    !m_range.overlaps(sample.time, sample.time))
                    continue;
                events.begin('C', m_profile.strings[counter.name], m_processes[counter.device], 0)
                    .time(",\"ts\":", m_profile.origin + sample.time, m_profile.ticksPerMicro)
                    .raw(fmt::format(R"(,"args":{{"{}":{}}})", counter.isBytes ? "bytes" : "value", sample.value));
            }
        }
    }

    const Report& m_report;
    const Profile& m_profile;
    const Runs& m_runs;
    SliceFilter m_filter;
    Period m_range;
    /// 0 for what is left out.
    Column<RunId, std::uint32_t> m_threads;
    Column<DeviceId, std::int64_t> m_processes;
    std::vector<std::pair<DeviceId, std::string>> m_threadNames;
    std::vector<DeviceId> m_devices;
    std::vector<OpId> m_ops;
    Column<OpId, std::uint32_t> m_opNumbers;
    ArgumentStore::Reader m_arguments;
    std::string m_name;
};

} // namespace

void writeTimeline(const Report& report, SliceFilter::Settings settings, Sink& sink)
{
    TimelineWriter(report, settings).write(sink);
}

} // namespace opscope
