#include "readers/pytorch/forward_ops.h"

#include "passes/nesting.h"
#include "readers/pytorch/kineto_keys.h"
#include "readers/trace/marks.h"

#include <algorithm>

namespace opscope {
namespace {

/// Returns the forward op in which a flow starts. With whole microseconds a child may start at the same time as the op
/// that the flow means, so this climbs to the op that has a sequence number.
SliceId forwardOpAt(const Events& events, const SliceRelations& relations, const Mark& flowStart)
{
    const Slices& slices = events.slices;
    SliceId slice = opAt(events.builder.profile(), relations, flowStart.lane, flowStart.time);
    while (slice && !events.number(slice, kineto::kSequenceNumber)) {
        const SliceId parent = slices.parent[slice];
        if (!parent || slices.start[parent] != flowStart.time)
            break;
        slice = parent;
    }
    return slice;
}

ForwardOps followFlows(const Events& events, const SliceRelations& relations, const std::vector<SliceId>& roots)
{
    const Profile& profile = events.builder.profile();
    const StringId category = profile.strings->find("fwdbwd");
    const auto isWanted = [&](const Mark& mark) { return category && mark.category == category; };

    ForwardOps forwardOf;
    for (const FlowLeg& leg : flowLegs(events, isWanted)) {
        const SliceId forward = forwardOpAt(events, relations, *leg.from);
        const SliceId backward = opAt(profile, relations, leg.to->lane, leg.to->time);
        const bool isForward = forward && profile.slices.op[forward];
        const bool isBackward = backward && !profile.slices.op[backward];
        // The flow ends inside a root. Slices are sorted, so that root is the last one that does not come after the
        // slice in which the flow ends.
        const auto laterRoot = std::upper_bound(roots.begin(), roots.end(), backward);
        if (isForward && isBackward && laterRoot != roots.begin())
            forwardOf[*(laterRoot - 1)] = forward;
    }
    return forwardOf;
}

/// Pairs a process with a sequence number, since such a number means something only within one process.
using Sequence = std::pair<std::uint32_t, std::int64_t>;

std::optional<Sequence> sequenceOf(const Events& events, SliceId slice)
{
    const std::int64_t number = events.number(slice, kineto::kSequenceNumber).value_or(-1);
    if (number < 0)
        return std::nullopt;
    return Sequence(events.thread(events.slices.lane[slice]).process, number);
}

/// Finds by sequence number the forward ops of the roots that have none yet. Several forward ops may state one number,
/// and the last of them made the backward function.
void addBySequenceNumber(ForwardOps& forwardOf, const Events& events, const std::vector<SliceId>& roots)
{
    const Slices& slices = events.slices;
    absl::flat_hash_map<Sequence, SliceId> latestForward;
    for (const SliceId root : roots) {
        const std::optional<Sequence> sequence = sequenceOf(events, root);
        if (sequence && !forwardOf.contains(root))
            latestForward.try_emplace(*sequence);
    }
    if (latestForward.empty())
        return;

    for (const SliceId slice : events.sliceIds()) {
        const std::optional<Sequence> sequence = slices.op[slice] ? sequenceOf(events, slice) : std::nullopt;
        if (!sequence || !latestForward.contains(*sequence))
            continue;
        SliceId& latest = latestForward[*sequence];
        const bool isForward = events.number(slice, kineto::kForwardThread).value_or(0) == 0;
        if (isForward && (!latest || slices.start[slice] >= slices.start[latest]))
            latest = slice;
    }
    for (const SliceId root : roots) {
        const std::optional<Sequence> sequence = sequenceOf(events, root);
        if (sequence && latestForward.contains(*sequence))
            forwardOf.emplace(root, latestForward[*sequence]);
    }
}

} // namespace

ForwardOps findForwardOps(const Events& events, const SliceRelations& relations, const std::vector<SliceId>& roots)
{
    ForwardOps forwardOf = followFlows(events, relations, roots);
    addBySequenceNumber(forwardOf, events, roots);
    return forwardOf;
}

} // namespace opscope
