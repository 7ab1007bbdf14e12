#pragma once

#include "profile/profile.h"

namespace opscope {

/// Moves each host's times so that the collectives which its ranks share with others end together. This pass must run
/// after slices have their kinds of work, and before anything keeps times of its own.
void alignHosts(Profile& profile);

} // namespace opscope
