#pragma once

#include "profile/profile.h"

namespace opscope {

/// Throws `FileError` unless the sum of the magnitudes of each figure fits 63 bits. That bounds every sum that a query
/// can form, so queries need not check.
void checkSums(const Profile& profile);

} // namespace opscope
