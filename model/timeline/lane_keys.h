#pragma once

#include "profile/profile.h"
#include "profile/profile_index.h"

#include <string>

namespace opscope {

/// Holds names that tell a recording's devices, lanes and counters apart. Unlike ids, they stay the same when the
/// file is read again with more or fewer threads in it. Where the recording gives several the same name, a number
/// tells them apart.
struct LaneKeys {
    explicit LaneKeys(const Profile& profile);

    Column<DeviceId, std::string> devices;
    Column<LaneId, std::string> lanes;
    Column<CounterId, std::string> counters;
};

const LaneKeys& laneKeysOf(const ProfileIndex& index);

} // namespace opscope
