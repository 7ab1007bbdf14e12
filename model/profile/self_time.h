#pragma once

#include "profile/slices.h"

namespace opscope {

/// Gives each instant in [from, to) to the latest-started summed slice of `lane` that is open then, and calls
/// `credit(slice, interval)` for each segment that results. The slices of `lane` must be sorted.
template <class Credit>
void sweepInnermost(const Slices& slices, IdRange<SliceId> lane, Ticks from, Ticks to, Credit credit)
{
    std::vector<SliceId> open;
    Ticks now = from;
    const auto advanceTo = [&](Ticks time) {
        while (!open.empty() && now < time) {
            const Ticks end = slices.end(open.back());
            if (end > now) {
                credit(open.back(), Interval{now, std::min(end, time)});
                now = std::min(end, time);
            }
            if (end <= now)
                open.pop_back();
        }
        now = std::max(now, time);
    };

    for (const SliceId slice : lane) {
        if (slices.start[slice] >= to)
            break;
        if (!slices.isSummed(slice) || slices.end(slice) <= from)
            continue;
        advanceTo(slices.start[slice]);
        open.push_back(slice);
    }
    advanceTo(to);
}

/// Says whether any accelerator work on `lane` holds other work. A TPU's loop, call or conditional is an op around
/// other ops, and its self time is only what they leave.
inline bool hasNestedWork(const Slices& slices, IdRange<SliceId> lane)
{
    for (const SliceId slice : lane) {
        if (slices.kind[slice] == SliceKind::Accelerator && slices.self[slice] != slices.duration[slice])
            return true;
    }
    return false;
}

/// Sweeps as `sweepInnermost` does, but calls `credit(slice, ticks)` with the length of each segment.
template <class Credit>
void sweepSelfTime(const Slices& slices, IdRange<SliceId> lane, Ticks from, Ticks to, Credit credit)
{
    sweepInnermost(slices, lane, from, to, [&](SliceId slice, Interval time) { credit(slice, time.length()); });
}

} // namespace opscope
