#pragma once

#include "profile/profile.h"

/// This file decides which of a device's lanes comes first, and what people call each.
namespace opscope {

struct TitledLane {
    LaneId id;
    std::string title;
};

/// Returns the lanes with their titles. The main thread or the stream that computes most comes first, and the others
/// keep their order.
/// `thread 2919752 (pt_autograd_0)` becomes `pt_autograd_0`, and keeps its number only if another thread
/// has the same name.
std::vector<TitledLane> titledLanes(const Profile& profile, const std::vector<LaneId>& lanesOfDevice);

/// Returns the device's name for the label of its first lane, such as `gpu:0`. The name of its rank is left out.
std::string deviceLabelOf(const Profile& profile, DeviceId device);

} // namespace opscope
