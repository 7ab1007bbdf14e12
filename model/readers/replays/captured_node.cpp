#include "readers/replays/captured_node.h"

#include "costs/costed_ops.h"

#include <algorithm>

namespace opscope {
namespace {

/// Copies values from the tables of one profile to those of another.
class Importer {
public:
    Importer(const Profile& from, ProfileBuilder& into) : m_from(from), m_into(into) {}

    StringId string(StringId id) { return m_into.intern(m_from.strings[id]); }

    /// Returns the path below `scope`, less the parts at its start that it shares with `shared`.
    PathId path(PathId id, PathId shared, PathId scope)
    {
        for (const PathId part : withoutSharedStart(*m_from.paths, id, shared))
            scope = m_into.path(scope, string(m_from.paths[part].part));
        return scope;
    }

    /// Does the same for a stack.
    StackId stack(StackId id, StackId shared, StackId caller)
    {
        for (const StackId part : withoutSharedStart(*m_from.stacks, id, shared)) {
            const Frame& frame = m_from.frames[m_from.stacks[part].frame];
            caller = m_into.stack(
                caller, m_into.frame({string(frame.file), string(frame.function), string(frame.source), frame.line}));
        }
        return caller;
    }

    SignatureId signature(SignatureId id)
    {
        if (!id)
            return {};
        Signature copy = m_from.signatures[id];
        copy.shapesText = string(copy.shapesText);
        copy.result = {};
        for (Operand& operand : copy.operands) {
            operand.shape = operand.shape ? m_into.shape(m_from.shapes[operand.shape]) : ShapeId();
            operand.type = string(operand.type);
            operand.value = string(operand.value);
        }
        return m_into.signature(copy);
    }

    CapturedCallId call(const CapturedCall& known)
    {
        const StatedCostId cost =
            known.statedCost ? m_into.statedCost(m_from.statedCosts[known.statedCost]) : StatedCostId();
        return m_into.capturedCall({string(known.type), signature(known.signature), cost, known.number});
    }

    CapturedNode node(CapturedNode known, const Op& shared, PathId scope, StackId caller)
    {
        known.kernelName = string(known.kernelName);
        known.path = path(known.path, shared.path, scope);
        known.type = string(known.type);
        known.stack = stack(known.stack, shared.stack, caller);
        known.signature = signature(known.signature);
        return known;
    }

private:
    /// Returns the nodes of a tree from its top down to `id`, without those that lead to `shared` too.
    template <class Tree, class IdType>
    static std::vector<IdType> withoutSharedStart(const Tree& tree, IdType id, IdType shared)
    {
        // A parent's id is smaller than its children's.
        std::vector<IdType> parts;
        while (id && id != shared) {
            if (shared && shared.index > id.index) {
                shared = tree[shared].parent;
            } else {
                parts.push_back(id);
                id = tree[id].parent;
            }
        }
        std::ranges::reverse(parts);
        return parts;
    }

    const Profile& m_from;
    ProfileBuilder& m_into;
};

} // namespace

SliceId opWithinCapture(const Profile& profile, SliceId slice, SliceId begin)
{
    const Slices& slices = profile.slices;
    while (slice && (!slices.op[slice] || profile.hasRole(slice, OpRole::RuntimeCall)))
        slice = slices.parent[slice];
    return slice && (!begin || slices.start[slice] >= slices.end(begin)) ? slice : SliceId();
}

CapturedNode describeNode(const Profile& from, SliceId slice, SliceId begin, ProfileBuilder& into)
{
    const Slices& slices = from.slices;
    const Op& ofLaunch = from.ops[slices.op[slice]];
    CapturedNode node{.kernelName = from.detailsOf(slice).kernelName,
                      .path = from.paths[ofLaunch.path].parent,
                      .stack = ofLaunch.stack};
    if (const SliceId around = opWithinCapture(from, slice, begin)) {
        const Op& op = from.ops[slices.op[around]];
        node.path = op.path;
        node.type = op.type;
        node.role = op.role;
        node.gradient = op.kindOfGradient();
        node.signature = from.detailsOf(around).signature;
    }

    CapturedCall call;
    if (const SliceId costed =
            costedOpAround(from, slice, begin ? slices.end(begin) : std::numeric_limits<Ticks>::min())) {
        const SliceDetails details = from.detailsOf(costed);
        call = {from.ops[slices.op[costed]].type, details.signature, details.statedCost, costed.index};
    }
    Importer importer(from, into);
    node = importer.node(node, begin ? from.ops[slices.op[begin]] : Op(), {}, {});
    node.call = importer.call(call);
    return node;
}

CapturedNode moved(CapturedNode node, const Profile& from, ProfileBuilder& into, PathId scope, StackId caller)
{
    Importer importer(from, into);
    node.call = importer.call(from.capturedCalls[node.call]);
    return importer.node(node, Op(), scope, caller);
}

} // namespace opscope
