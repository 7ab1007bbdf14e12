#pragma once

#include "base/number_types.h"

#include <cmath>

namespace opscope {

enum class OpFamily : std::uint8_t {
    Matmul,
    Convolution,
    Attention,
    /// The recording's producer counted the op's flops, or nobody did.
    Stated,
    /// This family and those after it have bytes, but no flops are counted for them.
    Elementwise,
    Copy,
    Normalisation,
    Softmax,
    Reduction,
    /// A compiler has made one kernel of several ops.
    Fused,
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
    /// The part of `bytes` that the bandwidth of the device's memory limits. It is none if that is all of them.
    std::optional<double> mainMemoryBytes;
    std::optional<NumberType> arithmetic;
    /// The number of elements in the result, for a matmul, a softmax, a copy and an elementwise op.
    double elements = NAN;
    /// The dimensions of a matmul, which multiplies an M by K matrix with a K by N one.
    double m = NAN;
    double n = NAN;
    double k = NAN;
};

} // namespace opscope
