#include "readers/pytorch/kineto_mapping.h"

#include "base/text.h"
#include "readers/pytorch/forward_ops.h"
#include "readers/pytorch/kineto_memory.h"
#include "readers/pytorch/kineto_names.h"
#include "readers/trace/frame_sweep.h"
#include "readers/trace/launches.h"
#include "readers/trace/marks.h"
#include "readers/trace/nesting.h"
#include "readers/trace/op_table.h"
#include "readers/trace/step_spans.h"

#include <future>

namespace opscope {
namespace {

using Role = KinetoNames::Role;

/// How many ops lie directly inside an op.
enum class Children : std::uint8_t { None, One, Several };

class KinetoMapping {
public:
    explicit KinetoMapping(Events& events)
        : m_events(events), m_builder(events.builder), m_profile(m_builder.draft()), m_runs(events.runs),
          m_names(events), m_roles(events), m_children(events), m_ops(events)
    {
    }

    void apply()
    {
        m_profile.producer = "PyTorch";
        m_profile.stacksHint =
            "PyTorch records Python stacks and modules only when the profiler is given with_stack=True.";
        classify();
        m_nesting.emplace(m_events, [this](RunId run) { return isOp(run); });
        countChildren();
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
        addKinetoMemory(m_events, *m_nesting);
        selfTimes.get();
        mapDeviceEvents();
        m_ops.noteUnattributed();
        addCounters(m_events, false);
    }

private:
    bool isOp(RunId run) const { return m_roles[run] == Role::Op || m_roles[run] == Role::RuntimeCall; }

    /// Finds each slice's role, each lane's device and the steps.
    void classify()
    {
        std::vector<StepSpans::Span> steps;
        std::vector<DeviceId> deviceOfProcess(m_events.processes.size());
        for (const LaneId lane : m_events.lanes()) {
            DeviceId& device = m_events.lane(lane).device;
            for (const RunId run : m_events.lane(lane).runs) {
                const Role role = m_roles[run] = m_events.thread(lane).async ? Role::Other : m_names.role(run);
                if (role == Role::Frame || role == Role::Module)
                    m_runs.kind[run] = role == Role::Frame ? RunKind::PythonFrame : RunKind::Drawn;
                else if (const StepId step = role == Role::Op ? m_names.meaning(run).step : StepId())
                    steps.push_back({m_runs.start[run], m_runs.end(run), step});
                if (!device && role == Role::DeviceEvent)
                    device = kinetoGpu(m_events, m_events.number(run, Key::Device).value_or(0));
                else if (!device && role != Role::Other)
                    device = kinetoCpu(m_events);
            }
            if (device)
                deviceOfProcess[m_events.thread(lane).process] = device;
        }
        for (const LaneId lane : m_events.lanes()) {
            if (!m_events.lane(lane).device)
                m_events.lane(lane).device = deviceOfProcess[m_events.thread(lane).process];
        }
        m_events.placeOtherLanes(DeviceRole::Other);
        m_steps = StepSpans(std::move(steps));
    }

    bool isBackwardRoot(RunId run)
    {
        const RunId parent = m_nesting->parent(run);
        const bool outermost = !parent || m_names.meaning(parent).step;
        return m_roles[run] == Role::Op &&
               (m_names.meaning(run).isBackwardRoot || (outermost && m_events.number(run, Key::ForwardThread) > 0));
    }

    void countChildren()
    {
        for (const RunId run : m_events.slices()) {
            if (const RunId parent = m_nesting->parent(run); parent && isOp(run))
                m_children[parent] = m_children[parent] == Children::None ? Children::One : Children::Several;
        }
    }

    /// PyTorch's table merges an op into its parent when it is the only child and has the same name.
    bool isMergedIntoParent(RunId run) const
    {
        const RunId parent = m_nesting->parent(run);
        return parent && m_runs.name[parent] == m_runs.name[run] && m_children[parent] == Children::One;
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
        OpenScopes scopes;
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
            const KinetoNames::Meaning meaning = m_names.meaning(run);
            // A step is no scope, and ends none.
            const PathId path =
                m_builder.path(scopes.around(m_runs.start[run], meaning.step ? 0 : m_runs.duration[run]), meaning.type);
            if (!meaning.step)
                scopes.open(path, m_runs.end(run));
            if (isOp(run))
                assignHostOp(run, path, ownStack(), Gradient::No);
        }
    }

    /// `backward`, then the parts of `forwardScope`.
    PathId underBackward(PathId forwardScope)
    {
        std::vector<PathId> missing;
        for (; forwardScope && !m_backwardScopes.contains(forwardScope);
             forwardScope = m_profile.paths[forwardScope].parent)
            missing.push_back(forwardScope);
        PathId scope = forwardScope ? m_backwardScopes[forwardScope] : m_builder.path({}, "backward");
        for (auto next = missing.rbegin(); next != missing.rend(); ++next)
            scope = m_backwardScopes[*next] = m_builder.path(scope, m_profile.paths[*next].part);
        return scope;
    }

    void mapBackwardOps()
    {
        std::vector<RunId> roots;
        for (const Backward& entry : m_backward) {
            if (entry.isRoot)
                roots.push_back(entry.run);
        }
        ForwardOps forwardOf = findForwardOps(m_events, *m_nesting, roots);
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
        Launches launches(m_events, [this](RunId run) { return m_roles[run] == Role::RuntimeCall; });
        for (const RunId run : m_events.slices()) {
            if (m_roles[run] != Role::DeviceEvent)
                continue;
            const RunId launch = launches.link(run);
            const RunId owner = launch ? ownerOf(run, launch) : RunId();
            m_ops.assign(run, owner ? m_runs.op[owner] : m_ops.unattributed(run), RunKind::Accelerator, !owner);
            m_runs.self[run] = m_runs.duration[run];
            m_runs.step[run] = launch ? m_runs.step[owner ? owner : launch] : m_steps.at(m_runs.start[run]);
            m_runs.shapes[run] = owner ? m_runs.shapes[owner] : StringId();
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
    PerSlice<Children> m_children;
    OpTable m_ops;
    std::optional<Nesting> m_nesting;
    StepSpans m_steps;
    /// Each root is followed by the ops inside it.
    std::vector<Backward> m_backward;

    absl::flat_hash_map<PathId, PathId> m_backwardScopes;
};

} // namespace

bool isKineto(Events& events)
{
    enum class Sign : std::uint8_t { Certain, Likely, Neutral, Foreign };
    KinetoNames names(events);
    Memo<StringId, Sign> signs;
    bool anyLikely = false;
    bool anyForeign = false;
    for (const RunId run : events.slices()) {
        const Sign sign = signs.get(events.category(run), [&] {
            const std::string category = text::lowered(events.builder[events.category(run)]);
            if (category == "cpu_op" || category == "cuda_runtime")
                return Sign::Certain;
            if (category == "kernel" || category == "operator")
                return Sign::Likely;
            const bool isKnown = names.role(run) != Role::Other || category == "trace" || category.starts_with("gpu_");
            return isKnown ? Sign::Neutral : Sign::Foreign;
        });
        if (sign == Sign::Certain || (sign == Sign::Likely && events.factsOf(run)))
            return true;
        anyLikely = anyLikely || sign == Sign::Likely;
        anyForeign = anyForeign || sign == Sign::Foreign;
    }
    return anyLikely && !anyForeign;
}

void mapKineto(Events& events)
{
    KinetoMapping(events).apply();
}

} // namespace opscope
