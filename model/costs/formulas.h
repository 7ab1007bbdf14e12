#pragma once

#include "costs/call.h"

#include <cmath>

/// The formulas give the flops and bytes of one execution of an op from its shapes. docs/roofline.md lists them.
namespace opscope {

enum class OpFamily : std::uint8_t {
    Matmul,
    Convolution,
    Attention,
    /// The recording's producer counted the op's flops.
    Stated,
    /// This family and those after it have bytes, but no flops are counted for them.
    Elementwise,
    Copy,
    Normalisation,
    Softmax,
    Reduction,
};

inline bool countsFlops(OpFamily family)
{
    return family <= OpFamily::Stated;
}

/// Holds the flops and bytes of one execution of an op. A number that is unknown is NaN.
struct Cost {
    OpFamily family = OpFamily::Stated;
    double flops = NAN;
    /// The fewest bytes that the op must read and write. They are not measured traffic.
    double bytes = NAN;
    std::optional<NumberType> arithmetic;
    /// The number of elements in the result, for a matmul, a softmax, a copy and an elementwise op.
    double elements = NAN;
    /// The dimensions of a matmul, which multiplies an M by K matrix with a K by N one.
    double m = NAN;
    double n = NAN;
    double k = NAN;
};

struct Formula {
    OpFamily family = OpFamily::Matmul;
    Cost (*costOf)(const Call&) = nullptr;
};

/// Returns the formula for an op type, or null if it has none. Such an op may still hold ops that have one, as
/// `aten::linear` does.
const Formula* formulaFor(std::string_view opType);

} // namespace opscope
