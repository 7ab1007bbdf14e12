#pragma once

#include "profile/profile.h"

namespace opscope {

/// Moves each host's times so that the collectives which its ranks share with others end together. It must run after
/// work has been classed, and before anything keeps times of its own.
void alignHosts(Profile& profile);

} // namespace opscope
