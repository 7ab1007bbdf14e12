#include "readers/xspace/xspace_mapping.h"

#include "base/text.h"
#include "base/units.h"
#include "readers/trace/frame_sweep.h"
#include "readers/trace/launches.h"
#include "readers/trace/op_table.h"
#include "readers/trace/step_spans.h"
#include "readers/xspace/op_naming.h"
#include "readers/xspace/origin_chains.h"
#include "readers/xspace/xspace_memory.h"

#include <absl/container/flat_hash_set.h>
#include <re2/re2.h>

namespace opscope {
namespace {

/// The lines that hold real work. All others repeat or overlap it.
enum class Work : std::uint8_t { None, Host, GpuStream, TpuOps };

/// Captures the plane's name, and G or T for an accelerator. An export puts a host before it.
const RE2& planeName()
{
    static const RE2 kPlane(R"((?:^| )(/host:CPU|/device:([GT])PU:\d+)(?: |$))");
    return kPlane;
}

bool isDerivedLine(std::string_view id)
{
    constexpr std::uint32_t kFirstDerived = 0xdeadbeef;
    constexpr std::uint32_t kDerivedCount = 290;
    const std::int64_t number = text::toInteger(id).value_or(0);
    return (number >> 32 == 0 || number >> 32 == -1) &&
           static_cast<std::uint32_t>(number) - kFirstDerived < kDerivedCount;
}

class XSpaceMapping {
public:
    XSpaceMapping(Events& events, HloModules& modules)
        : m_events(events), m_builder(events.builder), m_profile(m_builder.draft()), m_runs(events.runs),
          m_naming(events, modules), m_ops(events), m_launches(events), m_firstOp(m_profile.ops.size())
    {
    }

    void apply()
    {
        m_profile.producer = "TensorFlow 2 or JAX";
        m_profile.stacksHint = "TensorFlow and JAX record Python frames only with python_tracer_level=1. The source "
                               "lines of XLA ops are in the xplane.pb, and not in its trace.json.gz export.";
        classifyLanes();
        OriginChains chains(m_events);
        linkDeviceEvents(chains);
        m_builder.progress().check();
        findSteps(chains);
        const PerSlice<StackId> stacks = findStacks(chains);
        for (const bool hostPass : {true, false}) {
            for (const LaneId lane : m_events.lanes()) {
                if (workOf(lane) != Work::None && (workOf(lane) == Work::Host) == hostPass)
                    mapLane(lane, stacks);
            }
        }
        m_ops.noteUnattributed();
        addXSpaceMemory(m_events, m_firstOp);
    }

private:
    Work& workOf(LaneId lane) { return m_work.grownTo(lane); }
    std::string_view lineName(LaneId lane) const { return m_builder[m_events.lane(lane).name]; }

    void classifyLanes()
    {
        for (const LaneId lane : m_events.lanes()) {
            std::string plane;
            std::string letter;
            if (!RE2::PartialMatch(m_events.processName(lane), planeName(), &plane, &letter))
                continue;
            if (letter.empty() && !m_events.thread(lane).async && !isDerivedLine(m_builder[m_events.thread(lane).id]))
                workOf(lane) = Work::Host;
            else if (letter == "G" && lineName(lane).starts_with("Stream #"))
                workOf(lane) = Work::GpuStream;
            else if (letter == "T" && lineName(lane) == "XLA Ops")
                workOf(lane) = Work::TpuOps;
            else if (lineName(lane) == "XLA Modules" || lineName(lane) == "Steps")
                (lineName(lane) == "Steps" ? m_stepLines : m_moduleLines)[m_events.thread(lane).process] = lane;
            m_events.lane(lane).device =
                m_events.device(text::lowered(plane), letter.empty() ? DeviceRole::Host : DeviceRole::Execution, plane);
        }
        m_events.placeOtherLanes(DeviceRole::Other);
        for (const RunId run : m_events.slices()) {
            // The JSON export puts the short label in the name, and the true name in an argument.
            if (const StringId longName = m_events.textId(run, Key::LongName)) {
                m_events.facts.forEach(m_events.factsOf(run),
                                       [&](Key key, std::int64_t value) { m_events.facts.add(key, value); });
                m_events.facts.add(Key::DisplayName, m_runs.name[run].index);
                m_events.factsOf(run) = m_events.facts.finish();
                m_runs.name[run] = longName;
            }
            if (workOf(m_runs.lane[run]) == Work::Host && m_events.name(run).starts_with('$'))
                m_runs.kind[run] = RunKind::PythonFrame;
        }
    }

    /// The event that holds the start of `run` on the line that `lines` has for its plane.
    RunId eventAround(const std::map<std::uint32_t, LaneId>& lines, RunId run)
    {
        const auto line = lines.find(m_events.thread(m_runs.lane[run]).process);
        const IdRange<RunId> range = line == lines.end() ? IdRange<RunId>() : m_events.lane(line->second).runs;
        const auto first = m_runs.start.begin();
        const auto after = std::upper_bound(first + range.first, first + range.last, m_runs.start[run]);
        const RunId found(static_cast<std::size_t>(after - first) - 1);
        return after != first + range.first && m_runs.end(found) >= m_runs.start[run] ? found : RunId();
    }

    void linkDeviceEvents(OriginChains& chains)
    {
        Launches launches(m_events, [this](RunId run) { return workOf(m_runs.lane[run]) == Work::Host; });
        for (const RunId run : m_events.slices()) {
            const Work work = workOf(m_runs.lane[run]);
            if (work == Work::TpuOps) {
                chains.setOrigin(run, eventAround(m_moduleLines, run));
            } else if (work == Work::GpuStream) {
                m_launches[run] = launches.link(run);
                chains.setOrigin(run, m_launches[run]);
            }
        }
    }

    /// The number of each group's step: the one in its name if those tell all groups apart, else its id.
    std::map<std::int64_t, std::int64_t> groupNumbers()
    {
        static const RE2 kNumber(R"((\d+)$)");
        std::map<std::int64_t, std::int64_t> numbers;
        for (const RunId run : m_events.slices()) {
            if (const auto group = m_events.number(run, Key::GroupId)) {
                std::int64_t& number = numbers.emplace(*group, *group).first->second;
                if (const std::string_view name = m_events.text(run, Key::StepName); !name.empty())
                    RE2::PartialMatch(name, kNumber, &number);
            }
        }
        absl::flat_hash_set<std::int64_t> distinct;
        for (const auto& entry : numbers)
            distinct.insert(entry.second);
        for (auto& entry : numbers)
            entry.second = distinct.size() == numbers.size() ? entry.second : entry.first;
        return numbers;
    }

    void findSteps(const OriginChains& chains)
    {
        const auto stepOf = [&](std::optional<std::int64_t> number) {
            return number >= 0 ? m_builder.step(*number) : StepId();
        };
        const auto groups = groupNumbers();
        std::vector<StepSpans::Span> numbered;
        for (const RunId run : m_events.slices()) {
            if (const auto number = m_events.number(run, Key::StepNumber); number && groups.empty())
                numbered.push_back({m_runs.start[run], m_runs.end(run), stepOf(number)});
        }
        const StepSpans spans(std::move(numbered));
        // In a grouped file the group's number stands for the step, wherever on the chain it is stated.
        const auto marked = chains.firstWhere([&](RunId run) {
            return m_events.number(run, groups.empty() ? Key::StepNumber : Key::GroupId).has_value();
        });
        for (const RunId run : m_events.slices()) {
            const Work work = workOf(m_runs.lane[run]);
            if (work == Work::None || m_runs.kind[run] == RunKind::PythonFrame)
                continue;
            StepId& step = m_runs.step[run];
            if (marked[run])
                step = stepOf(groups.empty() ? m_events.number(marked[run], Key::StepNumber)
                                             : groups.at(*m_events.number(marked[run], Key::GroupId)));
            else
                step = spans.at(m_runs.start[m_launches[run] ? m_launches[run] : run]);
            if (const RunId stepEvent = !step && work == Work::TpuOps ? eventAround(m_stepLines, run) : RunId())
                step = stepOf(text::toInteger(m_events.name(stepEvent)));
        }
    }

    PerSlice<StackId> findStacks(const OriginChains& chains)
    {
        const auto isFrame = [&](RunId run) { return m_runs.kind[run] == RunKind::PythonFrame; };
        Column<LaneId, bool> hasFrames(m_profile.lanes.size());
        for (const RunId run : m_events.slices())
            hasFrames[m_runs.lane[run]] = hasFrames[m_runs.lane[run]] || isFrame(run);
        PerSlice<StackId> stacks(m_events);
        for (const LaneId lane : m_events.lanes()) {
            FrameSweep sweep(m_events, lane);
            for (const RunId run : hasFrames[lane] ? m_events.lane(lane).runs : IdRange<RunId>())
                stacks[run] = isFrame(run) ? StackId() : sweep.stackAround(run);
        }
        const auto callers = chains.firstWhere([&](RunId run) { return hasFrames[m_runs.lane[run]] && !isFrame(run); });
        for (const RunId run : m_events.slices())
            stacks[run] = callers[run] ? stacks[callers[run]] : StackId();
        return stacks;
    }

    void mapLane(LaneId lane, const PerSlice<StackId>& stacks)
    {
        m_builder.progress().check();
        const Work work = workOf(lane);
        for (const RunId run : m_events.lane(lane).runs) {
            const RunId module = work == Work::TpuOps ? eventAround(m_moduleLines, run) : RunId();
            const OpNaming::Named named = work == Work::Host ? m_naming.hostEvent(run)
                                          : work == Work::GpuStream
                                              ? m_naming.gpuEvent(run)
                                              : m_naming.tpuEvent(run, module ? m_runs.name[module] : StringId());
            if (!named.path && work == Work::Host)
                continue;
            const OpId op =
                named.path ? m_ops.get(named.path, named.type, named.stack ? named.stack : stacks[run], named.gradient)
                           : m_ops.unattributed(run);
            if (work == Work::Host)
                m_hostPaths.insert(named.path);
            m_ops.assign(run, op, work == Work::Host ? RunKind::Cpu : RunKind::Accelerator,
                         work != Work::GpuStream || !m_hostPaths.contains(named.path));
            m_runs.self[run] = work == Work::GpuStream ? m_runs.duration[run] : 0;
            if (const StringId label = work == Work::TpuOps ? m_events.textId(run, Key::DisplayName) : StringId())
                m_runs.name[run] = label;
        }
        if (work == Work::Host || (work == Work::TpuOps && !computeSelfTimesOnDeviceClock(lane)))
            computeSelfTimes(m_events, lane);
    }

    /// A TPU states its own times beside the event's, which can be many times longer.
    bool computeSelfTimesOnDeviceClock(LaneId lane)
    {
        const Ticks picosPerTick = units::picosPerTick(m_events.clock.ticksPerMicro);
        const IdRange<RunId> range = m_events.lane(lane).runs;
        Runs onDevice;
        for (const RunId run : range) {
            const auto start = m_events.number(run, Key::DeviceOffsetPs);
            const auto duration = m_events.number(run, Key::DeviceDurationPs);
            if (start < 0 || start > kLongestTicks || duration < 0 || duration > kLongestTicks)
                return false;
            onDevice.add({.start = *start, .duration = *duration, .lane = LaneId(0), .kind = RunKind::Accelerator});
        }
        const std::vector<RunId> order = onDevice.sortFrom(0);
        sweepSelfTime(onDevice, onDevice.ids(), 0, std::numeric_limits<Ticks>::max(), [&](RunId run, Ticks picos) {
            m_runs.self[RunId(range.first + (order.empty() ? run : order[run.index]).index)] += picos / picosPerTick;
        });
        return true;
    }

    Events& m_events;
    ProfileBuilder& m_builder;
    Profile& m_profile;
    Runs& m_runs;
    OpNaming m_naming;
    OpTable m_ops;
    PerSlice<RunId> m_launches;
    OpId m_firstOp;
    Column<LaneId, Work> m_work;
    /// By plane.
    std::map<std::uint32_t, LaneId> m_moduleLines;
    std::map<std::uint32_t, LaneId> m_stepLines;
    absl::flat_hash_set<PathId> m_hostPaths;
};

} // namespace

bool isXSpaceExport(Events& events)
{
    return events.anyProcess([](std::string_view name) { return RE2::PartialMatch(name, planeName()); });
}

void mapXSpaceExport(Events& events)
{
    HloModules none(events.builder);
    mapXSpace(events, none);
}

void mapXSpace(Events& events, HloModules& modules)
{
    XSpaceMapping(events, modules).apply();
}

} // namespace opscope
