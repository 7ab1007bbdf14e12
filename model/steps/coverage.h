#pragma once

#include "profile/intervals.h"
#include "steps/period.h"

#include <functional>

/// Coverage is the wall time that a period stands for. Each rank has its own, since ranks need not run in step or on
/// one clock.
namespace opscope {

struct RankCoverage {
    struct Part {
        /// The step whose whole window this part is. It is none for any other part.
        StepId step;
        Interval time;
    };

    RankId rank;
    /// The intervals that the period covers on this rank. There is at least one.
    std::vector<Part> parts;
    /// The time that is cut out of the parts, since it belongs to the start-up or to the profiler.
    Intervals setApart;

    /// Returns the parts without what is set apart. It is never empty.
    IntervalSet windows() const;
    /// Returns what a sum over the parts must be divided by to be per step. Parts that are not steps together count as
    /// one.
    std::int64_t stepCount() const { return parts.front().step ? std::ssize(parts) : 1; }
};

/// Holds each rank's coverage in the order of ranks, without the ranks that recorded nothing in the period.
using Coverage = std::vector<RankCoverage>;

/// Returns the windows of the period's steps or, if there are no steps, the interval that each rank recorded after its
/// backlog. A time range takes the place of the steps, unless one step is chosen, whose window it then cuts.
Coverage coverageOf(const Profile& profile, const Period& period);

/// Returns the rank's entry in `coverage`, or null if the rank is not covered.
const RankCoverage* coverageOfRank(const Coverage& coverage, RankId rank);

/// Returns the steps that all ranks recorded or, without steps, the time that they all recorded. If they share nothing,
/// it returns all of `coverage`.
Coverage sharedByAllRanks(Coverage coverage);

/// Returns `coverage` without the parts in which so much of an accelerator's work was not recorded that nothing can be
/// concluded.
Coverage withoutUnrecorded(const Profile& profile, Coverage coverage);

/// Returns `coverage` without the parts for which `isUnwanted` holds, and without the ranks that then have none.
Coverage withoutParts(Coverage coverage, const std::function<bool(RankId, const RankCoverage::Part&)>& isUnwanted);

/// Returns the wall time of a step, as a mean over the ranks.
double wallMicrosPerStep(const Profile& profile, const Coverage& coverage);

} // namespace opscope
