#pragma once

#include "profile/profile.h"

namespace opscope {

/// A stretch of a host thread in which neither the innermost op nor the innermost Python frame changes.
struct ThreadStretch {
    Interval time;
    /// Either may be none.
    RunId op;
    RunId frame;
};

/// The frame that the code view gives the stretch to, or none if it goes to the stack of its op. An annotation was
/// opened far up the stack, so it yields to any frame. An op yields only to the Python that it calls.
inline RunId owningFrame(const Profile& profile, const ThreadStretch& stretch)
{
    if (!stretch.op || !stretch.frame)
        return stretch.frame;
    const Op& op = profile.ops[profile.runs.op[stretch.op]];
    const bool isCalledByOp = profile.runs.start[stretch.frame] > profile.runs.start[stretch.op];
    return !op.gradient && (op.role == OpRole::Annotation || isCalledByOp) ? stretch.frame : RunId();
}

/// Calls `use(stretch)` for all of `span`, in order. Stretches also end at the edges of the runs that pass `cutsAt`.
template <class Test, class Use>
void sweepThread(const Profile& profile, const Lane& lane, Interval span, Test cutsAt, Use use)
{
    const Runs& runs = profile.runs;
    std::vector<RunId> ops;
    std::vector<RunId> frames;
    std::vector<RunId> cuts;
    Ticks now = span.start;

    // Gives the latest-started run that is still open, and lowers `until` to its end.
    const auto innermost = [&](std::vector<RunId>& open, Ticks& until) {
        while (!open.empty() && runs.end(open.back()) <= now)
            open.pop_back();
        if (open.empty())
            return RunId();
        until = std::min(until, runs.end(open.back()));
        return open.back();
    };
    const auto advanceTo = [&](Ticks time) {
        while (now < time) {
            Ticks until = time;
            const RunId op = innermost(ops, until);
            const RunId frame = innermost(frames, until);
            innermost(cuts, until);
            use(ThreadStretch{{now, until}, op, frame});
            now = until;
        }
    };

    for (const RunId run : lane.runs) {
        std::vector<RunId>* open = nullptr;
        if (runs.kind[run] == RunKind::Cpu)
            open = &ops;
        else if (profile.frameOf(run))
            open = &frames;
        else if (cutsAt(run))
            open = &cuts;
        if (open == nullptr)
            continue;
        advanceTo(std::min(runs.start[run], span.end));
        open->push_back(run);
    }
    advanceTo(span.end);
}

} // namespace opscope
