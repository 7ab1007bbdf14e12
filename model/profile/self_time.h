#pragma once

#include "profile/runs.h"

namespace opscope {

/// Gives each instant in [from, to) to the latest-started summed run of `lane` that is open then, and calls
/// `credit(run, time)` for each stretch. `lane` must be in sorted order.
template <class Credit>
void sweepInnermost(const Runs& runs, IdRange<RunId> lane, Ticks from, Ticks to, Credit credit)
{
    std::vector<RunId> open;
    Ticks now = from;
    const auto advanceTo = [&](Ticks time) {
        while (!open.empty() && now < time) {
            const Ticks end = runs.end(open.back());
            if (end > now) {
                credit(open.back(), Interval{now, std::min(end, time)});
                now = std::min(end, time);
            }
            if (end <= now)
                open.pop_back();
        }
        now = std::max(now, time);
    };

    for (const RunId run : lane) {
        if (runs.start[run] >= to)
            break;
        if (!runs.isSummed(run) || runs.end(run) <= from)
            continue;
        advanceTo(runs.start[run]);
        open.push_back(run);
    }
    advanceTo(to);
}

/// A TPU's loop, call or conditional is an op around other ops, and has only the time that they leave.
inline bool hasNestedWork(const Runs& runs, IdRange<RunId> lane)
{
    for (const RunId run : lane) {
        if (runs.kind[run] == RunKind::Accelerator && runs.self[run] != runs.duration[run])
            return true;
    }
    return false;
}

/// `sweepInnermost` with `credit(run, ticks)`.
template <class Credit>
void sweepSelfTime(const Runs& runs, IdRange<RunId> lane, Ticks from, Ticks to, Credit credit)
{
    sweepInnermost(runs, lane, from, to, [&](RunId run, Interval time) { credit(run, time.length()); });
}

} // namespace opscope
