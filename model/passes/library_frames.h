#pragma once

#include "profile/profile.h"

namespace opscope {

/// Marks the frames that are not the user's own code: built-ins, the standard library, installed packages and
/// generated files.
void findLibraryFrames(Profile& profile);

} // namespace opscope
