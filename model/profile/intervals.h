#pragma once

#include "profile/profile.h"

namespace opscope {

struct Interval {
    Ticks start = 0;
    Ticks end = 0;

    Ticks length() const { return end - start; }
};

/// Sorted and apart.
using Intervals = std::vector<Interval>;

Intervals unionOf(Intervals any);
Intervals intersection(const Intervals& a, const Intervals& b);
Ticks lengthOf(const Intervals& intervals);

/// Each step's stretch of wall time. An accelerator may still work on one step while the host starts the next, so a
/// step begins no earlier than the one before it ends.
Column<StepId, Interval> stepWindows(const Profile& profile);

} // namespace opscope
