#pragma once

#include "ranks/job.h"

namespace opscope {

/// Describes the rank that the others wait for.
struct Straggler {
    RankId rank;
    /// How much longer the others wait in the rank's collectives than it does itself, as a mean over steps.
    double latenessMicros = 0;
    std::int64_t timesLast = 0;
    std::int64_t collectiveCount = 0;
    bool isPerStep = false;
    /// Lists the other ranks that are at least half as late.
    std::vector<RankId> nearlyAsLate;

    /// Returns the evidence in words, such as `it comes last to 9 of 12 collectives, and they wait 3.00ms a step longer
    /// than it does`.
    std::string evidence() const;
};

/// Returns the straggler, or none unless one rank is later than the variation between steps explains. Only the period's
/// steps are looked at, each with the ranks that recorded it. A time range has no straggler: it cuts through
/// collectives, so their waits say nothing about the time inside it.
std::optional<Straggler> findStraggler(const Profile& profile, const Job& job, const Period& period);

} // namespace opscope
