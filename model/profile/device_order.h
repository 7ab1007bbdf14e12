#pragma once

#include "profile/profile.h"

namespace opscope {

/// Returns the devices in the order in which they are drawn, rank by rank. A rank's host comes first, unless its many
/// threads would push the accelerators out of sight. Each accelerator's scheduling comes before its execution.
std::vector<DeviceId> devicesInOrder(const Profile& profile);

} // namespace opscope
