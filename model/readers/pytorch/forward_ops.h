#pragma once

#include "readers/trace/events.h"

#include <absl/container/flat_hash_map.h>

namespace opscope {

/// Maps the outermost op of a backward function, its root, to the forward op whose gradient it computes.
using ForwardOps = absl::flat_hash_map<SliceId, SliceId>;

/// Finds the forward op of each root by the recorded flows, or else by sequence numbers. `roots` must be sorted.
/// Forward ops must have their `OpId`, and backward ops must not have one yet.
ForwardOps findForwardOps(const Events& events, const SliceRelations& relations, const std::vector<SliceId>& roots);

} // namespace opscope
