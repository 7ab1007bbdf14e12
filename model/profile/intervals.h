#pragma once

#include "profile/profile.h"

namespace opscope {

/// Intervals that are sorted by start, and of which no two overlap or touch.
using Intervals = std::vector<Interval>;

Intervals unionOf(Intervals any);
/// Returns the parts of `whole` that `removed` does not cover.
Intervals without(const Intervals& whole, const Intervals& removed);
/// Returns the time that `a` and `b` share. Its length is 0 if they share none.
Interval overlapOf(Interval a, Interval b);

/// A set of intervals against which others are measured. A measurement takes two binary searches, however many of the
/// set's intervals it meets.
class IntervalSet {
public:
    explicit IntervalSet(Intervals any);

    Ticks length() const { return m_lengthBefore.back(); }
    /// Returns how much of `intervals` lies inside the set.
    Ticks covered(const Intervals& intervals) const;
    Ticks covered(Interval interval) const;
    const Intervals& all() const { return m_intervals; }
    /// Returns the set's intervals that share some time with `interval`.
    std::span<const Interval> overlapping(Interval interval) const;

private:
    Intervals m_intervals;
    /// The total length of the intervals before each one. A last entry holds the length of them all.
    std::vector<Ticks> m_lengthBefore;
};

} // namespace opscope
