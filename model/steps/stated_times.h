#pragma once

#include "profile/builder.h"

namespace opscope {

/// Gives the ranks the backlogs, steps and start-up that an export states. The clocks must be aligned, and
/// `completeSteps` must run afterwards.
void applyStatedTimes(Profile& profile, const std::vector<StatedRank>& statedRanks);

} // namespace opscope
