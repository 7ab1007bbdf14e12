#pragma once

#include "profile/profile.h"

/// Of nested ops, the flops and bytes are those of the outermost that has a formula, so that nothing counts twice.
namespace opscope {

/// Says whether the host's op calls itself again with other arguments. Autocast records an op like that: outside as it
/// was called, and inside as it ran, after the casts. Only the inner one then counts.
bool isRedoneInside(const Profile& profile, SliceId outer);

/// Returns the op whose formula covers a slice of the host, which may be the slice itself, or none. Only ops that start
/// at `earliest` or later are considered.
SliceId costedOpAround(const Profile& profile, SliceId slice, Ticks earliest);

} // namespace opscope
