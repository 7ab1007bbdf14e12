#pragma once

#include "profile/intervals.h"
#include "steps/coverage.h"

/// Where the wall time of steps goes. Overlapping work is counted once, so the parts add up exactly.
namespace opscope {

struct Gap {
    Interval time;
    /// The work that ends it; none at the end of a step.
    SliceId next;
};

struct AcceleratorUse {
    StringId name;
    RankId rank;
    Ticks compute = 0;
    /// Not behind compute.
    Ticks communication = 0;
    /// Behind neither.
    Ticks copies = 0;
    Ticks idle = 0;

    /// Time of its rank's windows in which it may have worked unseen. That is neither idle nor part of `wall`.
    Ticks unrecorded = 0;
    /// All of the above are sums over this many steps.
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

/// For each accelerator that has recorded work, in the order of the timeline.
std::vector<AcceleratorUse> measureAccelerators(const Profile& profile, const Coverage& coverage);
/// For each host lane with ops, the time that one is running, busiest first. Markers such as a step do not count.
std::vector<LaneUse> measureHostLanes(const Profile& profile, const Coverage& coverage);

} // namespace opscope
