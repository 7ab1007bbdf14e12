#pragma once

#include "ranks/job.h"

#include <functional>

namespace opscope {

/// The rank that the others wait for.
struct Straggler {
    RankId rank;
    /// In each step, how much longer the others wait in its collectives than it does.
    double latenessMicros = 0;
    std::int64_t timesLast = 0;
    std::int64_t collectiveCount = 0;
    bool isPerStep = false;

    /// Such as `it comes last to 9 of 12 collectives, and they wait 3.00ms a step longer than it does`.
    std::string evidence() const;
};

/// None unless one rank is later than the variation between steps explains. Only the steps that pass `counts` are
/// looked at; a recording without steps has the one step "none".
std::optional<Straggler> findStraggler(const Job& job, const std::function<bool(StepId)>& counts);

} // namespace opscope
