#pragma once

#include "diagnosis/findings/inspection.h"

namespace opscope {

/// Holds stretches of the host's threads, such as all calls of an optimizer, and says which pieces belong to them.
class Spans {
public:
    struct Span {
        LaneId lane;
        Interval time;
    };

    Spans(const Inspection& inspection, const std::vector<Span>& spans);
    Spans(const Inspection& inspection, const std::vector<SliceId>& slices);

    /// Says whether the piece is a thread's work inside a span.
    bool holds(PieceId piece) const;
    /// Says whether the slice is a kernel or a copy that was launched inside a span.
    bool launches(SliceId kernel) const;
    /// Returns a test for `holds` that keeps a copy of the spans.
    PieceTest test() const;

private:
    bool holds(LaneId lane, Ticks time) const;

    const Inspection* m_inspection;
    std::map<LaneId, IntervalSet> m_byLane;
};

/// Returns the host's slices whose op type passes `test`, sorted by lane and start.
std::vector<SliceId> slicesOfTypes(const Profile& profile, bool (*test)(std::string_view type));

/// Returns the calls of `torch.optim` optimizers.
std::vector<SliceId> optimizerSteps(const Profile& profile);
/// Returns the spans in which code runs that `torch.compile` has made, forward or backward.
Spans compiledCode(const Inspection& inspection);

/// Returns the slices that start inside `slice` on its lane.
IdRange<SliceId> slicesInside(const Profile& profile, SliceId slice);

/// Returns how many of the slices start in the inspection's coverage, per step and as the mean over ranks.
double countPerStep(const Inspection& inspection, const std::vector<SliceId>& slices);

} // namespace opscope
