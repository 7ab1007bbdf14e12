#pragma once

#include "profile/profile.h"

namespace opscope {

/// A segment is an interval of a host thread in which neither the innermost op nor the innermost Python frame changes.
struct ThreadSegment {
    Interval time;
    /// `op` and `frame` are the slices of the innermost op and Python frame. Either is none if the thread is in none.
    SliceId op;
    SliceId frame;
};

/// Returns the frame that the code view gives the segment to, or none if the segment goes to the stack of its op. An
/// annotation was opened far up the stack, so it yields to any frame. An op yields only to the Python that it calls.
inline SliceId owningFrame(const Profile& profile, const ThreadSegment& segment)
{
    if (!segment.op || !segment.frame)
        return segment.frame;
    const Op& op = profile.ops[profile.slices.op[segment.op]];
    const bool isCalledByOp = profile.slices.start[segment.frame] > profile.slices.start[segment.op];
    return !op.gradient && (op.role == OpRole::Annotation || isCalledByOp) ? segment.frame : SliceId();
}

/// Calls `use(segment)` for segments that cover all of `interval`, in order. Segments also end where a slice that
/// passes `cutsAt` starts or ends.
template <class Test, class Use>
void sweepThread(const Profile& profile, const Lane& lane, Interval interval, Test cutsAt, Use use)
{
    const Slices& slices = profile.slices;
    std::vector<SliceId> ops;
    std::vector<SliceId> frames;
    std::vector<SliceId> cuts;
    Ticks now = interval.start;

    // Returns the slice that started last among those that are still open, and lowers `until` to its end.
    const auto innermost = [&](std::vector<SliceId>& open, Ticks& until) {
        while (!open.empty() && slices.end(open.back()) <= now)
            open.pop_back();
        if (open.empty())
            return SliceId();
        until = std::min(until, slices.end(open.back()));
        return open.back();
    };
    const auto advanceTo = [&](Ticks time) {
        while (now < time) {
            Ticks until = time;
            const SliceId op = innermost(ops, until);
            const SliceId frame = innermost(frames, until);
            innermost(cuts, until);
            use(ThreadSegment{{now, until}, op, frame});
            now = until;
        }
    };

    for (const SliceId slice : lane.slices) {
        std::vector<SliceId>* open = nullptr;
        if (slices.kind[slice] == SliceKind::Cpu)
            open = &ops;
        else if (profile.frameOf(slice))
            open = &frames;
        else if (cutsAt(slice))
            open = &cuts;
        if (open == nullptr)
            continue;
        advanceTo(std::min(slices.start[slice], interval.end));
        open->push_back(slice);
    }
    advanceTo(interval.end);
}

} // namespace opscope
