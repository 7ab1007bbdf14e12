#pragma once

#include "ranks/job.h"

namespace opscope {

/// Holds one kind of time for every rank in every step, for a heat map.
struct Heat {
    enum class Of : std::uint8_t { Wait, Compute, Communication, StepTime };

    Heat() = default;
    Heat(const Profile& profile, const Job& job, Of figure);

    std::vector<RankId> ranks;
    /// The steps, which are the map's columns. A recording without steps has a single step that is none.
    std::vector<StepId> steps;
    /// The times of all steps, rank after rank. A time is NaN where the rank lacks the step or the figure.
    std::vector<double> micros;
    double medianMicros = 0;
    /// The distance from the median that gets the strongest colour. It is at least a tenth of a step, so that ranks
    /// which are alike look alike.
    double fullScaleMicros = 0;
};

} // namespace opscope
