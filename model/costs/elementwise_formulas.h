#pragma once

#include "costs/call.h"
#include "costs/cost.h"

namespace opscope {

/// Says what type an elementwise op gives its result.
enum class Yields : std::uint8_t {
    /// The result has the type that the inputs are promoted to.
    Common,
    /// The result has that type too, unless it is a whole one. Then it is `float`.
    Real,
    Truth,
};

/// Returns the cost of an op that reads its first `inputCount` arguments and writes a result of their common shape.
/// Later arguments are options, or the tensor that takes the result.
Cost elementwiseCost(const Call& call, std::uint32_t inputCount, Yields yields);

} // namespace opscope
