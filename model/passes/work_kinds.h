#pragma once

#include "profile/profile.h"

namespace opscope {

/// The pass that gives each run its kind of work: by what the producer recorded about it, else by its name.
void classifyWork(Profile& profile);

/// Says whether `slice` is a collective that a thread of the host carries out itself, as gloo's are. The host's other
/// runs of that kind only start one on an accelerator.
bool isHostCollective(const Profile& profile, SliceId slice);

} // namespace opscope
