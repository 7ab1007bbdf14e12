#pragma once

#include "profile/digest.h"
#include "profile/intervals.h"
#include "profile/profile_index.h"
#include "steps/period.h"

namespace opscope {

/// Returns a digest for each rank, with its steps in the period and all of its collectives. The kernels, the notes and
/// the file are left empty.
Column<RankId, RankDigest> digestRanks(const Profile& profile, const Period& period);

/// Returns the complete digest of each rank over the whole recording. Ranks that did no work are left out.
std::vector<RankDigest> digestWhole(const ProfileIndex& index);

} // namespace opscope
