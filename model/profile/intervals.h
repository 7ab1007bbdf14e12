#pragma once

#include "profile/profile.h"

namespace opscope {

/// Sorted by start, and with no two that overlap or touch.
using Intervals = std::vector<Interval>;

Intervals unionOf(Intervals any);

/// Stretches of time, against which others are measured at a cost that does not grow with their number.
class Windows {
public:
    explicit Windows(Intervals any);

    Ticks length() const { return m_lengthBefore.back(); }
    /// How much of `intervals` lies inside.
    Ticks covered(const Intervals& intervals) const;
    /// Those that share some time with `interval`.
    std::span<const Interval> overlapping(Interval interval) const;

private:
    Intervals m_windows;
    /// For each window, and for the end.
    std::vector<Ticks> m_lengthBefore;
};

/// Each step's stretch of wall time. An accelerator may still work on one step while the host starts the next, so a
/// step begins no earlier than the one before it ends.
Column<StepId, Interval> stepWindows(const Profile& profile);

} // namespace opscope
