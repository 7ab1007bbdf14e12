#include "readers/pytorch/forward_ops.h"

#include "passes/nesting.h"
#include "readers/pytorch/kineto_keys.h"
#include "readers/trace/marks.h"

#include <algorithm>

namespace opscope {
namespace {

/// With whole microseconds a child may start at the same time as the op that a flow means, so this climbs to the one
/// that has a sequence number.
RunId forwardOpAt(const Events& events, const Clues& clues, const Mark& flowStart)
{
    const Runs& runs = events.runs;
    RunId run = opAt(events.builder.profile(), clues, flowStart.lane, flowStart.time);
    while (run && !events.number(run, kineto::kSequenceNumber)) {
        const RunId parent = runs.parent[run];
        if (!parent || runs.start[parent] != flowStart.time)
            break;
        run = parent;
    }
    return run;
}

ForwardOps followFlows(const Events& events, const Clues& clues, const std::vector<RunId>& roots)
{
    const Profile& profile = events.builder.profile();
    const StringId category = profile.strings->find("fwdbwd");
    const auto isWanted = [&](const Mark& mark) { return category && mark.category == category; };

    ForwardOps forwardOf;
    for (const FlowLeg& leg : flowLegs(events, isWanted)) {
        const RunId forward = forwardOpAt(events, clues, *leg.from);
        const RunId backward = opAt(profile, clues, leg.to->lane, leg.to->time);
        const bool isForward = forward && profile.runs.op[forward];
        const bool isBackward = backward && !profile.runs.op[backward];
        // The flow ends inside a root, which is the last one that does not come after its end.
        const auto laterRoot = std::upper_bound(roots.begin(), roots.end(), backward);
        if (isForward && isBackward && laterRoot != roots.begin())
            forwardOf[*(laterRoot - 1)] = forward;
    }
    return forwardOf;
}

/// A sequence number means something only within one process.
using Sequence = std::pair<std::uint32_t, std::int64_t>;

std::optional<Sequence> sequenceOf(const Events& events, RunId run)
{
    const std::int64_t number = events.number(run, kineto::kSequenceNumber).value_or(-1);
    if (number < 0)
        return std::nullopt;
    return Sequence(events.thread(events.runs.lane[run]).process, number);
}

/// Several forward ops may state one number. The last of them made the backward function.
void addBySequenceNumber(ForwardOps& forwardOf, const Events& events, const std::vector<RunId>& roots)
{
    const Runs& runs = events.runs;
    absl::flat_hash_map<Sequence, RunId> latestForward;
    for (const RunId root : roots) {
        const std::optional<Sequence> sequence = sequenceOf(events, root);
        if (sequence && !forwardOf.contains(root))
            latestForward.try_emplace(*sequence);
    }
    if (latestForward.empty())
        return;

    for (const RunId run : events.slices()) {
        const std::optional<Sequence> sequence = runs.op[run] ? sequenceOf(events, run) : std::nullopt;
        if (!sequence || !latestForward.contains(*sequence))
            continue;
        RunId& latest = latestForward[*sequence];
        const bool isForward = events.number(run, kineto::kForwardThread).value_or(0) == 0;
        if (isForward && (!latest || runs.start[run] >= runs.start[latest]))
            latest = run;
    }
    for (const RunId root : roots) {
        const std::optional<Sequence> sequence = sequenceOf(events, root);
        if (sequence && latestForward.contains(*sequence))
            forwardOf.emplace(root, latestForward[*sequence]);
    }
}

} // namespace

ForwardOps findForwardOps(const Events& events, const Clues& clues, const std::vector<RunId>& roots)
{
    ForwardOps forwardOf = followFlows(events, clues, roots);
    addBySequenceNumber(forwardOf, events, roots);
    return forwardOf;
}

} // namespace opscope
