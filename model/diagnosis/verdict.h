#pragma once

#include "schedule/prediction.h"

#include <optional>

namespace opscope {

class Inspection;

/// Says which group of work bounds the step, which is the one whose removal gains most.
struct Verdict {
    struct Gain {
        Bound bound = Bound::Host;
        /// A replay without this group of work saves this many microseconds in each step.
        double micros = 0;
    };

    Bound bound = Bound::Host;
    /// A second group whose gain is close to that of the first.
    std::optional<Bound> alsoBound;
    /// Lists the groups that were replayed, with the largest gain first. It is empty if one group owns nearly all time.
    std::vector<Gain> gains;
    /// The step could be shorter by this many microseconds without the profiler. It is 0 unless that is a notable part.
    double mostProfilerMicros = 0;
    /// Says whether the host would be named, were it not that its share may all be the profiler's cost.
    bool discountsHost = false;
};

Verdict judge(const Inspection& inspection);

} // namespace opscope
