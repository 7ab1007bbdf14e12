#pragma once

#include "costs/call.h"
#include "costs/cost.h"

#include <functional>

/// The formulas give the flops and bytes of one execution of an op from its shapes. docs/roofline.md lists them.
namespace opscope {

struct Formula {
    OpFamily family = OpFamily::Matmul;
    std::function<Cost(const Call&)> costOf;
};

/// Returns the formula for an op type, or null if it has none. Such an op may still hold ops that have one, as
/// `aten::linear` does.
const Formula* formulaFor(std::string_view opType);

/// Says whether the name of an op type shows that the op multiplies matrices, by itself or through the ops inside it.
bool multipliesMatrices(std::string_view opType);

} // namespace opscope
