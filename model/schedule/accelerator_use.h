#pragma once

#include "profile/intervals.h"
#include "steps/coverage.h"

/// These functions measure how accelerators and host lanes spend the wall time of steps. Overlapping work is counted
/// once, so the parts add up exactly.
namespace opscope {

struct Gap {
    Interval time;
    /// The gap ends when this kernel or copy starts. It is none for a gap that lasts to the end of a step.
    SliceId next;
    /// The gap begins when this kernel or copy ends. It is none for a gap that lasts from the start of a step.
    SliceId previous;
};

struct AcceleratorUse {
    StringId name;
    RankId rank;
    Ticks compute = 0;
    /// Holds the time in collectives that compute does not hide.
    Ticks communication = 0;
    /// Holds the time in copies that neither compute nor communication hides.
    Ticks copies = 0;
    Ticks idle = 0;

    /// Holds the time in the rank's windows in which the accelerator's work was not recorded. That time is neither idle
    /// nor part of `wall`.
    Ticks unrecorded = 0;
    /// The times above are sums over this many steps.
    std::int64_t stepCount = 1;
    std::vector<Gap> gaps;

    Ticks wall() const { return compute + communication + copies + idle; }
    double share(Ticks part) const { return wall() == 0 ? 0 : static_cast<double>(part) / static_cast<double>(wall()); }
    double microsPerStep(const Profile& profile, Ticks part) const
    {
        return profile.micros(part) / static_cast<double>(stepCount);
    }
};

struct LaneUse {
    LaneId lane;
    Ticks busy = 0;
};

/// Measures each accelerator that has recorded work, and returns them in the order of the timeline.
std::vector<AcceleratorUse> measureAccelerators(const Profile& profile, const Coverage& coverage);
/// Returns for each host lane with ops the time in which an op is running, busiest lane first. Step markers do not
/// count as ops.
std::vector<LaneUse> measureHostLanes(const Profile& profile, const Coverage& coverage);

} // namespace opscope
