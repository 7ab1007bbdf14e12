#pragma once

#include "profile/intervals.h"

/// Where the wall time of steps goes. Overlapping work is counted once, so the parts add up exactly.
namespace opscope {

struct Gap {
    Interval time;
    /// The work that ends it; none at the end of a step.
    RunId next;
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
    /// Hidden or not.
    Ticks allCommunication = 0;
    std::vector<Gap> gaps;

    Ticks wall() const { return compute + communication + copies + idle; }
};

struct LaneUse {
    LaneId lane;
    Ticks busy = 0;
};

/// For each accelerator that has recorded work, in the order of the timeline.
std::vector<AcceleratorUse> measureAccelerators(const Profile& profile, const Windows& windows);
/// For each host lane with ops, the time that one is running, busiest first. Markers such as a step do not count.
std::vector<LaneUse> measureHostLanes(const Profile& profile, const Windows& windows);

} // namespace opscope
