#pragma once

#include "profile/profile.h"

namespace opscope {

/// Devices in the order in which they are drawn: by rank, the host first unless its many threads would push the
/// accelerators out of sight, and each accelerator's scheduling before its execution.
std::vector<DeviceId> devicesInOrder(const Profile& profile);

} // namespace opscope
