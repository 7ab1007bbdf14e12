#pragma once

#include "ranks/job.h"

namespace opscope {

/// One figure of every rank in every step.
struct Heat {
    enum class Of : std::uint8_t { Wait, Compute, Communication, StepTime };

    Heat() = default;
    Heat(const Profile& profile, const Job& job, Of figure);

    std::vector<RankId> ranks;
    /// A recording without steps has the one step "none".
    std::vector<StepId> steps;
    /// Rank after rank. It is NaN where a rank lacks the step or the figure.
    std::vector<double> micros;
    double medianMicros = 0;
    /// The distance from the median that deserves the strongest colour. It is at least a tenth of a step, so that ranks
    /// which are alike look alike.
    double fullScaleMicros = 0;
};

} // namespace opscope
