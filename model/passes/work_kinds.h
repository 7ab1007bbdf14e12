#pragma once

#include "profile/profile.h"

namespace opscope {

/// The pass that gives each run its kind of work: by what the producer recorded about it, else by its name.
void classifyWork(Profile& profile);

} // namespace opscope
