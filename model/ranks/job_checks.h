#pragma once

#include "profile/profile.h"

namespace opscope {

/// Returns when the rank's recording starts, on its own clock. It is none for a rank without slices.
std::optional<double> startSecondsOf(const Profile& profile, const Rank& rank);

/// Adds a note where the ranks do not make up one whole job: some are missing, lack steps that the others have, or were
/// recorded at other times. This pass must run after the extents have been measured.
void checkRanks(Profile& profile);

} // namespace opscope
