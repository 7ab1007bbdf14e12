#pragma once

#include "query/measured_tree.h"

/// This file names the groups that `-group_by` sorts slices into.
namespace opscope {

/// Returns the key of the slice's group, which may be none. Slices of one op with the same key are in the same group.
/// `Grouping::Op` tells shapes apart too.
StringId groupKeyOf(const Profile& profile, SliceId slice, Grouping grouping);
std::string groupLabel(const Profile& profile, OpId op, StringId key, Grouping grouping);

} // namespace opscope
