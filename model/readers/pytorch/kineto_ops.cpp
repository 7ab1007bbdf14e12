#include "readers/pytorch/kineto_ops.h"

#include "passes/nesting.h"
#include "readers/pytorch/forward_ops.h"
#include "readers/pytorch/kineto_keys.h"
#include "readers/trace/frame_sweep.h"

namespace opscope {
namespace {

const TextKey kCallStack{"Call stack"};

class OpNamer {
public:
    OpNamer(Events& events, const Clues& clues, KinetoNames& names, KinetoDetails& details, OpTable& ops)
        : m_events(events), m_builder(events.builder), m_profile(m_builder.profile()), m_runs(events.runs),
          m_clues(clues), m_names(names), m_details(details), m_ops(ops), m_children(clues.runs)
    {
    }

    void nameAll()
    {
        countChildren();
        for (const LaneId lane : m_events.lanes()) {
            m_builder.progress().check();
            nameForwardOps(lane);
        }
        nameBackwardOps();
    }

private:
    /// How many ops lie directly inside an op.
    enum class Children : std::uint8_t { None, One, Several };

    struct BackwardOp {
        RunId run;
        StackId ownStack;
        /// It is the outermost op of a backward function.
        bool isRoot = false;
    };

    bool isOp(RunId run) const { return m_clues.mayBeParent(run); }

    void countChildren()
    {
        for (const RunId run : m_events.slices()) {
            const RunId parent = m_runs.parent[run];
            if (parent && isOp(run))
                m_children[parent] = m_children[parent] == Children::None ? Children::One : Children::Several;
        }
    }

    bool isBackwardRoot(RunId run)
    {
        if (m_clues.roles[run] != SliceRole::HostWork)
            return false;
        if (m_names.meaning(run).isBackwardRoot)
            return true;
        // Old files have no op around a backward function, which is known by the thread of its forward op.
        const RunId parent = m_runs.parent[run];
        const bool isOutermost = !parent || m_names.meaning(parent).step;
        return isOutermost && m_events.number(run, kineto::kForwardThread).value_or(0) > 0;
    }

    /// PyTorch's table merges an op into its parent when it is the only child and has the same name.
    bool isMergedIntoParent(RunId run) const
    {
        const RunId parent = m_runs.parent[run];
        return parent && m_runs.name[parent] == m_runs.name[run] && m_children[parent] == Children::One;
    }

    StackId ownStack(RunId run, FrameSweep& frames)
    {
        const StringId stated = m_events.textId(run, kCallStack);
        return stated ? m_names.callStack(stated) : frames.stackAround(run);
    }

    void assign(RunId run, PathId path, StackId stack, Gradient gradient)
    {
        const OpId op = m_ops.get(path, m_names.meaning(run).type, stack, gradient);
        m_builder.op(op).role = m_names.opRole(run);
        m_ops.assign(run, op, RunKind::Cpu, !isMergedIntoParent(run));
        m_builder.setDetails(run, m_details.ofHostOp(run));
    }

    /// Backward ops need their forward op, which may come later or on another lane, so they are only listed here.
    void nameForwardOps(LaneId lane)
    {
        FrameSweep frames(m_events, lane);
        OpenScopes scopes;
        Ticks backwardEnd = std::numeric_limits<Ticks>::min();
        for (const RunId run : m_events.lane(lane).runs) {
            const bool isModule = m_clues.roles[run] == SliceRole::Label;
            if (!isOp(run) && !isModule)
                continue;
            if (m_runs.start[run] < backwardEnd) {
                if (!isModule)
                    m_backward.push_back({run, ownStack(run, frames), false});
                continue;
            }
            if (isBackwardRoot(run)) {
                m_backward.push_back({run, ownStack(run, frames), true});
                backwardEnd = m_runs.end(run);
                continue;
            }

            // A step is no scope, and ends none.
            const KinetoNames::Meaning meaning = m_names.meaning(run);
            const PathId scope = scopes.around(m_runs.start[run], meaning.step ? 0 : m_runs.duration[run]);
            const PathId path = m_builder.path(scope, meaning.type);
            if (!meaning.step)
                scopes.open(path, m_runs.end(run));
            if (!isModule)
                assign(run, path, ownStack(run, frames), Gradient::No);
        }
    }

    /// `backward`, then the parts of `forwardScope`.
    PathId underBackward(PathId forwardScope)
    {
        std::vector<PathId> missing;
        while (forwardScope && !m_backwardScopes.contains(forwardScope)) {
            missing.push_back(forwardScope);
            forwardScope = m_profile.paths[forwardScope].parent;
        }
        PathId scope = forwardScope ? m_backwardScopes[forwardScope] : m_builder.path({}, "backward");
        for (auto next = missing.rbegin(); next != missing.rend(); ++next) {
            scope = m_builder.path(scope, m_profile.paths[*next].part);
            m_backwardScopes[*next] = scope;
        }
        return scope;
    }

    PathId pathOf(RunId run) const { return m_profile.ops[m_runs.op[run]].path; }

    void nameBackwardOps()
    {
        std::vector<RunId> roots;
        for (const BackwardOp& backward : m_backward) {
            if (backward.isRoot)
                roots.push_back(backward.run);
        }
        ForwardOps forwardOf = findForwardOps(m_events, m_clues, roots);

        RunId forward;
        for (const BackwardOp& backward : m_backward) {
            PathId scope;
            if (backward.isRoot) {
                forward = forwardOf[backward.run];
                scope = underBackward(forward ? m_profile.paths[pathOf(forward)].parent : PathId());
                if (forward)
                    m_builder.addFlow({forward, backward.run, FlowKind::Backward});
            } else {
                scope = pathOf(m_runs.parent[backward.run]);
            }
            const PathId path = m_builder.path(scope, m_names.meaning(backward.run).type);
            if (forward)
                assign(backward.run, path, m_profile.ops[m_runs.op[forward]].stack, Gradient::ForwardStack);
            else
                assign(backward.run, path, backward.ownStack, Gradient::OwnStack);
        }
    }

    Events& m_events;
    ProfileBuilder& m_builder;
    const Profile& m_profile;
    const Runs& m_runs;
    const Clues& m_clues;
    KinetoNames& m_names;
    KinetoDetails& m_details;
    OpTable& m_ops;
    PerRun<Children> m_children;
    /// Each root is followed by the ops inside it.
    std::vector<BackwardOp> m_backward;
    absl::flat_hash_map<PathId, PathId> m_backwardScopes;
};

} // namespace

void nameKinetoOps(Events& events, const Clues& clues, KinetoNames& names, KinetoDetails& details, OpTable& ops)
{
    OpNamer(events, clues, names, details, ops).nameAll();
}

} // namespace opscope
