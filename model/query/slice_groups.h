#pragma once

#include "query/measured_tree.h"

/// Names for the groups that `-group_by` sorts runs into.
namespace opscope {

/// Runs of one op with the same key are in the same group. It may be none. `Grouping::Op` tells shapes apart too.
StringId groupKeyOf(const Profile& profile, SliceId slice, Grouping grouping);
std::string groupLabel(const Profile& profile, OpId op, StringId key, Grouping grouping);

} // namespace opscope
