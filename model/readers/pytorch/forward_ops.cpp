#include "readers/pytorch/forward_ops.h"

#include "readers/trace/marks.h"

#include <algorithm>

namespace opscope {
namespace {

ForwardOps followFlows(Events& events, const Nesting& ops, const std::vector<RunId>& roots)
{
    const Runs& runs = events.runs;
    const StringId category = events.builder.draft().strings.find("fwdbwd");
    ForwardOps forwardOf;
    for (const FlowLeg& leg :
         flowLegs(events, [&](const Mark& mark) { return category && mark.category == category; })) {
        RunId forward = ops.around(leg.from->lane, leg.from->time);
        // With whole microseconds, a child may start at the same time as the op that the flow means.
        while (forward && !events.number(forward, Key::SequenceNumber) && ops.parent(forward) &&
               runs.start[ops.parent(forward)] == leg.from->time)
            forward = ops.parent(forward);
        const RunId backward = ops.around(leg.to->lane, leg.to->time);
        const auto laterRoot = std::upper_bound(roots.begin(), roots.end(), backward);
        if (forward && runs.op[forward] && backward && !runs.op[backward] && laterRoot != roots.begin())
            forwardOf[*(laterRoot - 1)] = forward;
    }
    return forwardOf;
}

/// Several forward ops may state one number. The last of them made the backward function.
void addBySequenceNumber(ForwardOps& forwardOf, Events& events, const std::vector<RunId>& roots)
{
    const Runs& runs = events.runs;
    const auto numberOf = [&](RunId run) {
        return std::pair(events.thread(runs.lane[run]).process, events.number(run, Key::SequenceNumber).value_or(-1));
    };
    absl::flat_hash_map<std::pair<std::uint32_t, std::int64_t>, RunId> latest;
    for (const RunId root : roots) {
        if (!forwardOf.contains(root) && numberOf(root).second >= 0)
            latest.try_emplace(numberOf(root));
    }
    if (latest.empty())
        return;
    for (const RunId run : events.slices()) {
        const auto wanted = runs.op[run] ? latest.find(numberOf(run)) : latest.end();
        if (wanted != latest.end() && events.number(run, Key::ForwardThread).value_or(0) == 0 &&
            (!wanted->second || runs.start[run] >= runs.start[wanted->second]))
            wanted->second = run;
    }
    for (const RunId root : roots) {
        if (const auto found = latest.find(numberOf(root)); found != latest.end())
            forwardOf.emplace(root, found->second);
    }
}

} // namespace

ForwardOps findForwardOps(Events& events, const Nesting& ops, const std::vector<RunId>& roots)
{
    ForwardOps forwardOf = followFlows(events, ops, roots);
    addBySequenceNumber(forwardOf, events, roots);
    return forwardOf;
}

} // namespace opscope
