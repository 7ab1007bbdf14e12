#pragma once

#include "profile/digest.h"
#include "readers/reading.h"

namespace opscope {

/// Adds a rank that has nothing but its digest, with its steps, devices and notes. A second digest of the same trace is
/// left out, with a note.
void addReducedRank(RankDigest digest, Reading& reading);

} // namespace opscope
