#pragma once

#include "ranks/matching.h"

namespace opscope {

/// Returns each participant's clock, from the rule that those who wait for each other leave a collective at the same
/// moment. Hosts that share no collective are joined through those that do. `order` lists the participants by the names
/// of their ranks, and the offsets in `calls` must still be 0.
std::vector<ParticipantClock> estimateClocks(const JobCalls& calls, std::span<const std::uint32_t> order,
                                             std::span<const MatchedCalls> matches);

} // namespace opscope
