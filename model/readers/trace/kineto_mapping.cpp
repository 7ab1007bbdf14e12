#include "readers/trace/kineto_names.h"
#include "readers/trace/mappings.h"
#include "readers/trace/marks.h"
#include "readers/trace/memory_ledger.h"
#include "readers/trace/nesting.h"
#include "readers/trace/op_table.h"

#include <fmt/format.h>

#include <future>

namespace opscope {
namespace {

using Role = KinetoNames::Role;

class KinetoMapping {
public:
    explicit KinetoMapping(Events& events)
        : m_events(events), m_builder(events.builder), m_profile(m_builder.draft()), m_runs(events.runs),
          m_names(events), m_roles(events), m_ops(events)
    {
    }

    void apply()
    {
        m_profile.producer = "PyTorch";
        m_profile.stacksHint =
            "PyTorch records Python stacks and modules only when the profiler is given with_stack=True.";
        classify();
        m_nesting.emplace(m_events, [this](RunId run) { return isOp(run); });
        for (const LaneId lane : m_events.lanes()) {
            m_builder.progress().check();
            mapForwardOps(lane);
        }
        mapBackwardOps();
        m_builder.progress().check();
        // Self times touch no table that the memory events do.
        auto selfTimes = std::async([this] {
            for (const LaneId lane : m_events.lanes())
                computeSelfTimes(m_events, lane);
        });
        addMemory();
        selfTimes.get();
        mapDeviceEvents();
        m_ops.noteUnattributed();
        addCounters(m_events, false);
    }

private:
    bool isOp(RunId run) const { return m_roles[run] == Role::Op || m_roles[run] == Role::RuntimeCall; }
    DeviceId gpu(std::int64_t index) { return m_events.device(fmt::format("gpu:{}", index), DeviceRole::Execution); }

    /// Finds each slice's role, each lane's device and the steps.
    void classify()
    {
        std::vector<DeviceId> deviceOfProcess(m_events.processes.size());
        for (const LaneId lane : m_events.lanes()) {
            DeviceId& device = m_events.lane(lane).device;
            for (const RunId run : m_events.lane(lane).runs) {
                const Role role = m_roles[run] = m_events.thread(lane).async ? Role::Other : m_names.role(run);
                if (role == Role::Frame || role == Role::Module)
                    m_runs.kind[run] = role == Role::Frame ? RunKind::PythonFrame : RunKind::Drawn;
                else if (const StepId step = role == Role::Op ? m_names.meaning(run).step : StepId())
                    m_steps.add(m_runs.start[run], m_runs.end(run), step);
                if (!device && role == Role::DeviceEvent)
                    device = gpu(m_events.number(run, Key::Device).value_or(0));
                else if (!device && role != Role::Other)
                    device = m_events.device("cpu", DeviceRole::Host);
            }
            if (device)
                deviceOfProcess[m_events.thread(lane).process] = device;
        }
        for (const LaneId lane : m_events.lanes()) {
            if (!m_events.lane(lane).device)
                m_events.lane(lane).device = deviceOfProcess[m_events.thread(lane).process];
        }
        m_events.placeOtherLanes(DeviceRole::Other);
    }

    bool isBackwardRoot(RunId run)
    {
        const RunId parent = m_nesting->parent(run);
        const bool outermost = !parent || m_names.meaning(parent).step;
        return m_roles[run] == Role::Op &&
               (m_names.meaning(run).isBackwardRoot || (outermost && m_events.number(run, Key::ForwardThread) > 0));
    }

    /// PyTorch's table merges an op into its parent when it is the only child and has the same name.
    bool isMergedIntoParent(RunId run) const
    {
        const RunId parent = m_nesting->parent(run);
        if (!parent || m_runs.name[parent] != m_runs.name[run])
            return false;
        const std::uint32_t laneEnd = m_events.lane(m_runs.lane[run]).runs.last;
        for (RunId other(parent.index + 1); other.index < run.index; ++other.index) {
            if (isOp(other))
                return false;
        }
        const auto first = m_runs.start.begin();
        const auto after = std::lower_bound(first + run.index + 1, first + laneEnd, m_runs.end(run));
        for (RunId other(static_cast<std::size_t>(after - first));
             other.index < laneEnd && m_runs.start[other] < m_runs.end(parent); ++other.index) {
            if (isOp(other))
                return false;
        }
        return true;
    }

    void assignHostOp(RunId run, PathId path, StackId stack, Gradient gradient)
    {
        m_ops.assign(run, m_ops.get(path, m_names.meaning(run).type, stack, gradient), RunKind::Cpu,
                     !isMergedIntoParent(run));
        m_runs.shapes[run] = m_names.shapes(m_events.textId(run, Key::InputShapes));
    }

    /// Backward ops need their forward op, which may come later or on another lane, so they are only listed here.
    void mapForwardOps(LaneId lane)
    {
        FrameSweep frames(m_events, lane);
        std::vector<std::pair<Ticks, PathId>> open;
        Ticks backwardEnd = std::numeric_limits<Ticks>::min();
        for (const RunId run : m_events.lane(lane).runs) {
            if (!isOp(run) && m_roles[run] != Role::Module)
                continue;
            m_runs.step[run] = m_steps.at(m_runs.start[run]);
            const bool inBackward = m_runs.start[run] < backwardEnd;
            if (inBackward && !isOp(run))
                continue;
            const StringId callStack = m_events.textId(run, Key::CallStack);
            const auto ownStack = [&] { return callStack ? m_names.callStack(callStack) : frames.stackAround(run); };
            if (inBackward || isBackwardRoot(run)) {
                m_backward.push_back({run, ownStack(), !inBackward});
                backwardEnd = inBackward ? backwardEnd : m_runs.end(run);
                continue;
            }
            while (!open.empty() && open.back().first <= m_runs.start[run])
                open.pop_back();
            const KinetoNames::Meaning meaning = m_names.meaning(run);
            const PathId path = m_builder.path(open.empty() ? PathId() : open.back().second, meaning.type);
            if (!meaning.step)
                open.emplace_back(m_runs.end(run), path);
            if (isOp(run))
                assignHostOp(run, path, ownStack(), Gradient::No);
        }
    }

    /// Maps each backward root to its forward op, by flow or else by sequence number.
    absl::flat_hash_map<RunId, RunId> findForwardOps()
    {
        absl::flat_hash_map<RunId, RunId> forwardOf;
        const StringId category = m_profile.strings.find("fwdbwd");
        forEachFlowLeg(
            m_events, [&](const Mark& mark) { return category && mark.category == category; },
            [&](const Mark& from, const Mark& to) {
                RunId forward = m_nesting->around(from.lane, from.time);
                // With whole microseconds, a child may start at the same time as the op that the flow means.
                while (forward && !m_events.number(forward, Key::SequenceNumber) && m_nesting->parent(forward) &&
                       m_runs.start[m_nesting->parent(forward)] == from.time)
                    forward = m_nesting->parent(forward);
                const RunId child = m_nesting->around(to.lane, to.time);
                const auto entry =
                    std::partition_point(m_roots.begin(), m_roots.end(), [&](RunId root) { return !(child < root); });
                if (forward && m_runs.op[forward] && child && !m_runs.op[child] && entry != m_roots.begin())
                    forwardOf[*(entry - 1)] = forward;
            });
        const auto numberOf = [&](RunId run) {
            return std::pair(m_events.thread(m_runs.lane[run]).process,
                             m_events.number(run, Key::SequenceNumber).value_or(-1));
        };
        absl::flat_hash_map<std::pair<std::uint32_t, std::int64_t>, RunId> latest;
        for (const RunId root : m_roots) {
            if (!forwardOf.contains(root) && numberOf(root).second >= 0)
                latest[numberOf(root)];
        }
        for (const RunId run : latest.empty() ? IdRange<RunId>() : m_events.slices()) {
            const auto wanted = m_runs.op[run] ? latest.find(numberOf(run)) : latest.end();
            if (wanted != latest.end() && m_events.number(run, Key::ForwardThread).value_or(0) == 0 &&
                (!wanted->second || m_runs.start[run] >= m_runs.start[wanted->second]))
                wanted->second = run;
        }
        for (const RunId root : m_roots) {
            if (const auto found = latest.find(numberOf(root)); found != latest.end())
                forwardOf.emplace(root, found->second);
        }
        return forwardOf;
    }

    /// `backward`, then the parts of `forwardScope`.
    PathId underBackward(PathId forwardScope)
    {
        PathId& result = m_backwardScopes[forwardScope];
        if (!result) {
            std::vector<StringId> parts;
            for (PathId at = forwardScope; at; at = m_profile.paths[at].parent)
                parts.push_back(m_profile.paths[at].part);
            result = m_builder.path({}, "backward");
            for (auto part = parts.rbegin(); part != parts.rend(); ++part)
                result = m_builder.path(result, *part);
        }
        return result;
    }

    void mapBackwardOps()
    {
        for (const Backward& entry : m_backward) {
            if (entry.isRoot)
                m_roots.push_back(entry.run);
        }
        auto forwardOf = findForwardOps();
        RunId forward;
        for (const Backward& entry : m_backward) {
            PathId scope;
            if (entry.isRoot) {
                forward = forwardOf[entry.run];
                scope =
                    underBackward(forward ? m_profile.paths[m_profile.ops[m_runs.op[forward]].path].parent : PathId());
                if (forward)
                    m_profile.flows.push_back({forward, entry.run, FlowKind::Backward});
            } else {
                scope = m_profile.ops[m_runs.op[m_nesting->parent(entry.run)]].path;
            }
            assignHostOp(entry.run, m_builder.path(scope, m_names.meaning(entry.run).type),
                         forward ? m_profile.ops[m_runs.op[forward]].stack : entry.ownStack,
                         forward ? Gradient::ForwardStack : Gradient::OwnStack);
        }
    }

    /// External ids alone cannot be trusted: in some files they point at unrelated ops.
    RunId ownerOf(RunId event, RunId launch)
    {
        constexpr int kMostLevels = 256;
        const auto wanted = m_events.number(event, Key::ExternalId);
        RunId innermost;
        RunId around = m_nesting->parent(launch);
        for (int level = 0; around && level < kMostLevels; around = m_nesting->parent(around), ++level) {
            if (m_roles[around] != Role::Op)
                continue;
            if (!wanted || m_events.number(around, Key::ExternalId) == wanted)
                return around;
            innermost = innermost ? innermost : around;
        }
        return innermost;
    }

    void mapDeviceEvents()
    {
        absl::flat_hash_map<std::int64_t, RunId> launches;
        for (const RunId run : m_events.slices()) {
            if (const auto id =
                    m_roles[run] == Role::RuntimeCall ? m_events.number(run, Key::Correlation) : std::nullopt)
                launches.emplace(*id, run);
        }
        for (const RunId run : m_events.slices()) {
            if (m_roles[run] != Role::DeviceEvent)
                continue;
            const auto id = m_events.number(run, Key::Correlation);
            const auto found = id ? launches.find(*id) : launches.end();
            const RunId launch = found == launches.end() ? RunId() : found->second;
            const RunId owner = launch ? ownerOf(run, launch) : RunId();
            m_ops.assign(run, owner ? m_runs.op[owner] : m_ops.unattributed(run), RunKind::Accelerator, !owner);
            m_runs.self[run] = m_runs.duration[run];
            m_runs.step[run] = launch ? m_runs.step[owner ? owner : launch] : m_steps.at(m_runs.start[run]);
            m_runs.shapes[run] = owner ? m_runs.shapes[owner] : StringId();
            if (launch)
                m_profile.flows.push_back({launch, run, FlowKind::Launch});
        }
    }

    void charge(RunId run, std::int64_t bytes)
    {
        auto& tallies = m_profile.tallies;
        if (std::exchange(m_lastCharged, run) != run)
            tallies.push_back(
                {m_runs.op[run], m_runs.step[run], m_events.lane(m_runs.lane[run]).device, m_runs.start[run]});
        if (__builtin_add_overflow(tallies.back().requestedBytes, std::max<std::int64_t>(bytes, 0),
                                   &tallies.back().requestedBytes) ||
            __builtin_add_overflow(tallies.back().residualBytes, bytes, &tallies.back().residualBytes))
            throw FileError("its byte counts add up to more than the limit of 2^63");
    }

    void addMemory()
    {
        const StringId memory = m_profile.strings.find("[memory]");
        std::vector<const Mark*> marks;
        for (const Mark& mark : m_events.marks) {
            if (memory && mark.name == memory && mark.phase == 'i')
                marks.push_back(&mark);
        }
        std::stable_sort(marks.begin(), marks.end(), [](const Mark* a, const Mark* b) { return a->time < b->time; });
        struct Pool {
            DeviceId device;
            MemoryLedger allocated;
            CounterId reserved;
        };
        std::map<std::int64_t, Pool> pools;
        for (const Mark* mark : marks) {
            const auto number = [&](Key key) { return m_events.facts.number(mark->facts, key); };
            const std::int64_t index = number(Key::DeviceType) > 0 ? number(Key::DeviceIndex).value_or(0) : -1;
            if (!pools.contains(index)) {
                const DeviceId device = index < 0 ? m_events.device("cpu", DeviceRole::Host) : gpu(index);
                pools.emplace(index, Pool{device, MemoryLedger(m_builder, device, "Total Allocated")});
            }
            Pool& pool = pools.at(index);
            const RunId run = m_nesting->around(mark->lane, mark->time);
            const std::int64_t bytes = number(Key::Bytes).value_or(0);
            pool.allocated.record(mark->time, bytes, number(Key::Address), run ? m_runs.op[run] : OpId(),
                                  number(Key::TotalAllocated));
            if (const std::int64_t reserved = number(Key::TotalReserved).value_or(0); reserved > 0) {
                if (!pool.reserved)
                    pool.reserved = m_profile.counters.add({pool.device, m_builder.intern("Total Reserved"), true});
                m_profile.counters[pool.reserved].samples.push_back({mark->time, static_cast<double>(reserved)});
            }
            if (run)
                charge(run, bytes);
        }
    }

    struct Backward {
        RunId run;
        StackId ownStack;
        bool isRoot = false;
    };

    Events& m_events;
    ProfileBuilder& m_builder;
    Profile& m_profile;
    Runs& m_runs;
    KinetoNames m_names;
    PerSlice<Role> m_roles;
    OpTable m_ops;
    std::optional<Nesting> m_nesting;
    StepSpans m_steps;
    /// Each root is followed by the ops inside it.
    std::vector<Backward> m_backward;
    std::vector<RunId> m_roots;
    absl::flat_hash_map<PathId, PathId> m_backwardScopes;
    RunId m_lastCharged;
};

} // namespace

void mapKineto(Events& events)
{
    KinetoMapping(events).apply();
}

} // namespace opscope
