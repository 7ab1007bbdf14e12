#pragma once

#include "costs/call.h"
#include "costs/cost.h"

namespace opscope {

/// Says where one of PyTorch's matmuls has its arguments, by their positions.
struct MatmulArguments {
    /// The second factor follows the first.
    std::uint32_t firstFactor = 0;
    /// This tensor is added to the product, which is not counted as flops.
    std::optional<std::uint32_t> bias;
    /// This argument holds PyTorch's number for the type of the result.
    std::optional<std::uint32_t> resultType;
    /// An element of the result has this size unless its type is stated. 0 stands for that of the first factor.
    int resultElementBytes = 0;
    /// A grouped matmul has the offsets of its groups here.
    std::optional<std::uint32_t> offsets;
};

Cost matmulCost(const Call& call, const MatmulArguments& arguments);
Cost convolutionCost(const Call& call);
Cost convolutionBackwardCost(const Call& call);

Cost onnxMatmulCost(const Call& call);
Cost onnxConvolutionCost(const Call& call);
Cost onnxTransposedConvolutionCost(const Call& call);

} // namespace opscope
