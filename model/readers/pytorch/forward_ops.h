#pragma once

#include "readers/trace/events.h"

#include <absl/container/flat_hash_map.h>

namespace opscope {

/// By the outermost op of a backward function, the op whose gradient it computes.
using ForwardOps = absl::flat_hash_map<SliceId, SliceId>;

/// Goes by the recorded flows, else by sequence numbers. `roots` must be in order. Forward ops must have their `OpId`,
/// and backward ops none yet.
ForwardOps findForwardOps(const Events& events, const SliceRelations& relations, const std::vector<SliceId>& roots);

} // namespace opscope
