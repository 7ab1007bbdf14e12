#pragma once

#include "profile/profile.h"

namespace opscope {

/// Gives each slice its kind of work, by what the producer recorded about it or else by its name.
void classifyWork(Profile& profile);

/// Says whether `slice` is a collective that a thread of the host carries out itself, as gloo's are. The host's other
/// slices of that kind only start a collective on an accelerator.
bool isHostCollective(const Profile& profile, SliceId slice);

} // namespace opscope
