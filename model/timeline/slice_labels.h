#pragma once

#include "profile/profile.h"

namespace opscope {

/// Returns what is written on a slice, with the telling part first: a kernel's short name, a line's source, a function
/// before its file, or a module's own name. A slice with no name of its own gets its op's full name.
std::string shortLabelOf(const Profile& profile, SliceId slice);

} // namespace opscope
