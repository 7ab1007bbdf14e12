#pragma once

#include "costs/call.h"

#include <cmath>

/// The flops and bytes of one execution of an op, from its shapes. docs/roofline.md lists the formulas.
namespace opscope {

enum class OpFamily : std::uint8_t {
    Matmul,
    Convolution,
    Attention,
    /// Its producer counted its flops.
    Stated,
    /// From here on ops have bytes, and no flops are counted.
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

/// What is unknown is NaN.
struct Cost {
    OpFamily family = OpFamily::Stated;
    double flops = NAN;
    /// The least that must be read and written, which is not measured traffic.
    double bytes = NAN;
    std::optional<NumberType> arithmetic;
    /// Of the result, for a matmul, a softmax, a copy and an elementwise op.
    double elements = NAN;
    /// A matmul multiplies M by K with K by N.
    double m = NAN;
    double n = NAN;
    double k = NAN;
};

struct Formula {
    OpFamily family = OpFamily::Matmul;
    Cost (*costOf)(const Call&) = nullptr;
};

/// Null for a type without one. Such an op may still hold ops that have one, as `aten::linear` does.
const Formula* formulaFor(std::string_view opType);

} // namespace opscope
