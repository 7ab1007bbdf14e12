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
    OpNamer(Events& events, const SliceRelations& relations, KinetoNames& names, const AutogradThreads& autograd,
            OpTable& ops)
        : m_events(events), m_builder(events.builder), m_profile(m_builder.profile()), m_slices(events.slices),
          m_relations(relations), m_names(names), m_autograd(autograd), m_ops(ops), m_children(relations.slices)
    {
    }

    void nameAll()
    {
        countChildren();
        // An autograd thread takes scopes from the thread that waits for it, so that one is named first.
        for (const bool isAutograd : {false, true}) {
            for (const LaneId lane : m_events.lanes()) {
                m_builder.progress().check();
                if (static_cast<bool>(m_autograd.waiterOf(lane)) == isAutograd)
                    nameForwardOps(lane);
            }
        }
        nameBackwardOps();
    }

private:
    /// Says how many ops lie directly inside an op.
    enum class Children : std::uint8_t { None, One, Several };

    struct BackwardOp {
        SliceId slice;
        StackId ownStack;
        /// True if the slice is the outermost op of a backward function.
        bool isRoot = false;
    };

    bool isOp(SliceId slice) const { return m_relations.mayBeParent(slice); }

    void countChildren()
    {
        for (const SliceId slice : m_events.sliceIds()) {
            const SliceId parent = m_slices.parent[slice];
            if (parent && isOp(slice))
                m_children[parent] = m_children[parent] == Children::None ? Children::One : Children::Several;
        }
    }

    bool isBackwardRoot(SliceId slice)
    {
        if (m_relations.roles[slice] != SliceRole::HostWork)
            return false;
        if (m_names.meaning(slice).isBackwardRoot)
            return true;
        // Old files have no op around a backward function. There the function is recognised by stating the thread of
        // its forward op.
        const SliceId parent = m_slices.parent[slice];
        const bool isOutermost = !parent || m_names.meaning(parent).step;
        return isOutermost && m_events.number(slice, kineto::kForwardThread).value_or(0) > 0;
    }

    /// Says whether PyTorch's table merges the op into its parent, as it does with an only child of the same name.
    bool isMergedIntoParent(SliceId slice) const
    {
        const SliceId parent = m_slices.parent[slice];
        return parent && m_slices.name[parent] == m_slices.name[slice] && m_children[parent] == Children::One;
    }

    /// Holds the frames of one thread and, for an autograd thread, those of the thread that waits for it.
    struct Frames {
        FrameSweep own;
        std::optional<FrameSweep> ofWaiter;
    };

    /// Returns the stack that the slice runs under. On an autograd thread that begins with the waiting thread's stack.
    StackId ownStack(SliceId slice, Frames& frames)
    {
        const StringId stated = m_events.textId(slice, kCallStack);
        const StackId own = stated ? m_names.callStack(stated) : frames.own.stackAround(slice);
        const StackId waiting = frames.ofWaiter ? frames.ofWaiter->stackAround(slice) : StackId();
        if (!waiting || !own)
            return own ? own : waiting;
        StackId& joined = m_joinedStacks[{waiting, own}];
        if (!joined) {
            joined = waiting;
            for (const FrameId frame : m_profile.framesOf(own))
                joined = m_builder.stack(joined, frame);
        }
        return joined;
    }

    /// A step's marker belongs to the function that loops, and not to the line on which it happens to begin.
    StackId withoutLine(StackId stack) const
    {
        return stack && m_profile.frames[m_profile.stacks[stack].frame].isLine ? m_profile.stacks[stack].parent : stack;
    }

    /// Returns the scope in which another thread waits for `slice`, or none.
    PathId scopeWaitingFor(SliceId slice) const
    {
        const SliceId range = m_autograd.rangeWaitingFor(slice);
        return range ? pathOf(range) : PathId();
    }

    void assign(SliceId slice, PathId path, StackId stack, Gradient gradient)
    {
        const OpId op = m_ops.get(path, m_names.meaning(slice).type, stack, gradient);
        m_builder.op(op).role = m_names.opRole(slice);
        m_ops.assign(slice, op, SliceKind::Cpu, !isMergedIntoParent(slice));
    }

    /// Names the lane's forward ops. Backward ops are only listed here, since they need their forward op, which may
    /// come later or on another lane.
    void nameForwardOps(LaneId lane)
    {
        Frames frames{FrameSweep(m_events, lane)};
        if (const LaneId waiter = m_autograd.waiterOf(lane))
            frames.ofWaiter.emplace(m_events, waiter);
        OpenScopes scopes;
        Ticks backwardEnd = std::numeric_limits<Ticks>::min();
        for (const SliceId slice : m_events.lane(lane).slices) {
            const bool isModule = m_relations.roles[slice] == SliceRole::Label;
            if (!isOp(slice) && !isModule)
                continue;
            if (m_slices.start[slice] < backwardEnd) {
                if (!isModule)
                    m_backward.push_back({slice, ownStack(slice, frames), false});
                continue;
            }
            if (isBackwardRoot(slice)) {
                m_backward.push_back({slice, ownStack(slice, frames), true});
                backwardEnd = m_slices.end(slice);
                continue;
            }

            // A step's marker opens no scope, and closes none of those that are open.
            const KinetoNames::Meaning meaning = m_names.meaning(slice);
            const PathId scope = scopes.around(m_slices.start[slice], meaning.step ? 0 : m_slices.duration[slice]);
            const PathId path =
                m_builder.path(scope || !frames.ofWaiter ? scope : scopeWaitingFor(slice), meaning.type);
            if (!meaning.step)
                scopes.open(path, m_slices.end(slice));
            if (!isModule)
                assign(slice, path, meaning.step ? withoutLine(ownStack(slice, frames)) : ownStack(slice, frames),
                       Gradient::No);
            else if (const auto wanted = m_events.scopesOfLabels.find(slice); wanted != m_events.scopesOfLabels.end())
                wanted->second = path;
        }
    }

    /// Returns the path that consists of `backward` and then the parts of `forwardScope`.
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

    PathId pathOf(SliceId slice) const { return m_profile.ops[m_slices.op[slice]].path; }

    void nameBackwardOps()
    {
        std::vector<SliceId> roots;
        for (const BackwardOp& backward : m_backward) {
            if (backward.isRoot)
                roots.push_back(backward.slice);
        }
        std::sort(roots.begin(), roots.end());
        ForwardOps forwardOf = findForwardOps(m_events, m_relations, roots);

        SliceId forward;
        for (const BackwardOp& backward : m_backward) {
            PathId scope;
            if (backward.isRoot) {
                forward = forwardOf[backward.slice];
                scope = forward ? underBackward(m_profile.paths[pathOf(forward)].parent)
                                : m_builder.path(scopeWaitingFor(backward.slice), "backward");
                if (forward)
                    m_builder.addFlow({forward, backward.slice, FlowKind::Backward});
            } else {
                scope = pathOf(m_slices.parent[backward.slice]);
            }
            const PathId path = m_builder.path(scope, m_names.meaning(backward.slice).type);
            if (forward)
                assign(backward.slice, path, m_profile.ops[m_slices.op[forward]].stack, Gradient::ForwardStack);
            else
                assign(backward.slice, path, backward.ownStack, Gradient::OwnStack);
        }
    }

    Events& m_events;
    ProfileBuilder& m_builder;
    const Profile& m_profile;
    const Slices& m_slices;
    const SliceRelations& m_relations;
    KinetoNames& m_names;
    const AutogradThreads& m_autograd;
    OpTable& m_ops;
    PerSlice<Children> m_children;
    /// Lists the backward ops that wait to be named. Each root is followed by the ops inside it.
    std::vector<BackwardOp> m_backward;
    absl::flat_hash_map<PathId, PathId> m_backwardScopes;
    absl::flat_hash_map<std::pair<StackId, StackId>, StackId> m_joinedStacks;
};

} // namespace

void nameKinetoOps(Events& events, const SliceRelations& relations, KinetoNames& names, const AutogradThreads& autograd,
                   OpTable& ops)
{
    OpNamer(events, relations, names, autograd, ops).nameAll();
}

} // namespace opscope
