#pragma once

#include "profile/profile.h"

namespace opscope {

/// Finds steps in a recording that marks none. This pass goes by a server's annotations, an outermost annotation that
/// repeats, or a loop. It leaves the recording without steps rather than guess from less.
void inferSteps(Profile& profile);

} // namespace opscope
