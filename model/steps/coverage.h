#pragma once

#include "profile/intervals.h"
#include "steps/period.h"

#include <functional>

/// The wall time that a period stands for. Each rank has its own, since ranks need not run in step or on one clock.
namespace opscope {

struct RankCoverage {
    struct Part {
        /// None unless the part is all of one step's window.
        StepId step;
        Interval time;
    };

    RankId rank;
    /// There is at least one.
    std::vector<Part> parts;

    IntervalSet windows() const;
    /// What a sum over the parts is divided by to be per step. Parts that are no steps count as one in all.
    std::int64_t stepCount() const { return parts.front().step ? std::ssize(parts) : 1; }
};

/// In the order of ranks, without those that recorded nothing in the period.
using Coverage = std::vector<RankCoverage>;

/// The windows of the period's steps, or the rank's span if there are no steps. A time range takes the place of all
/// steps, and cuts a chosen one.
Coverage coverageOf(const Profile& profile, const Period& period);

/// Null if the rank is not covered.
const RankCoverage* coverageOfRank(const Coverage& coverage, RankId rank);

/// The steps that all ranks recorded or, without steps, the time that they did. It is all of `coverage` if they share
/// nothing.
Coverage sharedByAllRanks(Coverage coverage);

/// Without the parts in which so much of an accelerator's work was not recorded that nothing can be concluded.
Coverage withoutUnrecorded(const Profile& profile, Coverage coverage);

/// Without the parts for which `isUnwanted` holds.
Coverage withoutParts(Coverage coverage, const std::function<bool(RankId, const RankCoverage::Part&)>& isUnwanted);

/// The mean over ranks of the wall time of a step.
double wallMicrosPerStep(const Profile& profile, const Coverage& coverage);

} // namespace opscope
