#pragma once

#include "profile/profile.h"

namespace opscope {

/// Sorted by start, and with no two that overlap or touch.
using Intervals = std::vector<Interval>;

Intervals unionOf(Intervals any);
/// The parts of `whole` that `removed` does not cover.
Intervals without(const Intervals& whole, const Intervals& removed);
/// It has no length if they share no time.
Interval overlapOf(Interval a, Interval b);

/// Stretches of time, against which others are measured at a cost that does not grow with their number.
class IntervalSet {
public:
    explicit IntervalSet(Intervals any);

    Ticks length() const { return m_lengthBefore.back(); }
    /// How much of `intervals` lies inside.
    Ticks covered(const Intervals& intervals) const;
    Ticks covered(Interval interval) const;
    const Intervals& all() const { return m_intervals; }
    /// Those that share some time with `interval`.
    std::span<const Interval> overlapping(Interval interval) const;

private:
    Intervals m_intervals;
    /// For each window, and for the end.
    std::vector<Ticks> m_lengthBefore;
};

} // namespace opscope
