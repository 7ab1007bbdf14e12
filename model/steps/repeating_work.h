#pragma once

#include "profile/profile.h"

namespace opscope {

/// Finds the loop in a recording that has no marker of any kind, from the order of its ops, or else of its kernels.
/// Returns the slice that opens each turn of the loop, on every rank that has one.
std::vector<SliceId> startsOfRepeatingWork(const Profile& profile);

} // namespace opscope
