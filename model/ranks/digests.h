#pragma once

#include "profile/digest.h"
#include "profile/intervals.h"
#include "profile/profile_index.h"
#include "steps/period.h"

namespace opscope {

/// Each rank's steps in the period, and all of its collectives. Kernels, notes and the file are left empty.
Column<RankId, RankDigest> digestRanks(const Profile& profile, const Period& period);

/// Everything that is kept of the ranks of a whole recording, without those that did no work.
std::vector<RankDigest> digestWhole(const ProfileIndex& index);

} // namespace opscope
