#include "costs/matmul_formulas.h"

namespace opscope {
namespace {

double resultElementBytes(const Call& call, const MatmulArguments& arguments)
{
    // These are values of PyTorch's `ScalarType`.
    constexpr double kHalf = 5;
    constexpr double kFloat = 6;
    constexpr double kBFloat16 = 15;
    constexpr double kFirstFloat8 = 23;
    constexpr double kLastFloat8 = 26;
    const double stated = arguments.resultType ? call.number(*arguments.resultType) : NAN;
    if (stated == kFloat)
        return 4;
    if (stated == kHalf || stated == kBFloat16)
        return 2;
    if (stated >= kFirstFloat8 && stated <= kLastFloat8)
        return 1;
    return arguments.resultElementBytes > 0 ? arguments.resultElementBytes
                                            : call.tensor(arguments.firstFactor).bytesPerElement();
}

/// Returns the flops of a convolution. `slidElements` counts the elements of the output, or of the input if the
/// convolution is transposed. Each of them takes a multiply and an add for every weight of its channel.
double convolutionFlops(double slidElements, const Tensor& weights)
{
    return 2 * slidElements * weights.elements() / weights.size(0);
}

} // namespace

Cost matmulCost(const Call& call, const MatmulArguments& arguments)
{
    const Tensor a = call.tensor(arguments.firstFactor);
    const Tensor b = call.tensor(arguments.firstFactor + 1);
    const bool isByVector = b.rank() == 1;
    if (a.isSparse || b.isSparse || a.size(-1) != b.size(isByVector ? -1 : -2))
        return {.arithmetic = a.arithmetic()};
    const double n = isByVector ? 1 : b.size(-1);
    const double k = a.size(-1) * a.valuesPerElement();
    double elements = k == 0 ? 0 : a.elements() / a.size(-1) * n;

    // A factor of two axes is cut into groups, and each part meets one matrix of the other factor.
    const bool isGrouped = arguments.offsets.has_value();
    if (isGrouped && a.rank() == 3 && b.rank() == 2)
        elements /= a.size(0);
    const double flops = 2 * elements * k;
    // If both are cut, that is along K, and each group has a whole result of its own.
    if (isGrouped && a.rank() == 2 && b.rank() == 2)
        elements *= call.tensor(*arguments.offsets).elements();

    const double biasBytes = arguments.bias ? call.tensor(*arguments.bias).bytes() : 0;
    Cost cost{.flops = flops,
              .bytes = a.bytes() + b.bytes() + biasBytes + elements * resultElementBytes(call, arguments),
              .arithmetic = a.arithmetic(),
              .elements = elements};
    // The sizes of the groups are not recorded.
    if (!isGrouped)
        std::tie(cost.m, cost.n, cost.k) = std::tuple(a.size(-2), n, k);
    return cost;
}

Cost convolutionCost(const Call& call)
{
    const Tensor x = call.tensor(0);
    const Tensor w = call.tensor(1);
    if (std::isnan(call.number(6)) || x.rank() != w.rank())
        return {};
    const bool isTransposed = call.number(6) != 0;

    double resultElements = x.size(0) * (isTransposed ? w.size(1) * call.number(8) : w.size(0));
    for (int axis = 0; axis < x.rank() - 2; ++axis) {
        const double side = x.size(axis + 2);
        const double stride = call.number(3, axis);
        const double padding = call.number(4, axis);
        const double reach = call.number(5, axis) * (w.size(axis + 2) - 1) + 1;
        resultElements *= isTransposed ? (side - 1) * stride - 2 * padding + reach + call.number(7, axis)
                                       : std::floor((side + 2 * padding - reach) / stride) + 1;
    }
    return {.flops = convolutionFlops(isTransposed ? x.elements() : resultElements, w),
            .bytes = x.bytes() + w.bytes() + call.tensor(2).bytes() + resultElements * x.bytesPerElement(),
            .arithmetic = x.arithmetic()};
}

Cost convolutionBackwardCost(const Call& call)
{
    const Tensor dy = call.tensor(0);
    const Tensor x = call.tensor(1);
    const Tensor w = call.tensor(2);
    if (std::isnan(call.number(7)))
        return {};
    const bool isTransposed = call.number(7) != 0;
    // The mask says whether the input's gradient is wanted, and whether the weights' is.
    const double passes = call.number(10, 0) + call.number(10, 1);
    return {.flops = passes * convolutionFlops(isTransposed ? x.elements() : dy.elements(), w),
            .bytes = passes * (dy.bytes() + x.bytes() + w.bytes()),
            .arithmetic = x.arithmetic()};
}

/// Returns the cost of an ONNX matmul from its first factor and its result, since ONNX Runtime leaves constant weights
/// out of the inputs.
Cost onnxMatmulCost(const Call& call)
{
    const Tensor a = call.tensor(0);
    const Tensor y = call.result();
    const bool isTransposed = a.rank() > 1 && a.rank() == y.rank() && a.size(-2) != y.size(-2);
    const double k = a.size(isTransposed ? -2 : -1);
    const Tensor b = call.tensor(1);
    const double secondBytes = b.rank() > 1 ? b.bytes() : k * y.size(-1) * a.bytesPerElement();
    return {.flops = 2 * y.elements() * k, .bytes = a.bytes() + secondBytes + y.bytes(), .arithmetic = a.arithmetic()};
}

Cost onnxConvolutionCost(const Call& call)
{
    const Tensor x = call.tensor(0);
    const Tensor w = call.tensor(1);
    if (w.rank() != x.rank())
        return {};
    return {.flops = convolutionFlops(call.result().elements(), w),
            .bytes = x.bytes() + w.bytes() + call.tensor(2).bytes() + call.result().bytes(),
            .arithmetic = x.arithmetic()};
}

Cost onnxTransposedConvolutionCost(const Call& call)
{
    Cost cost = onnxConvolutionCost(call);
    if (!std::isnan(cost.flops))
        cost.flops = convolutionFlops(call.tensor(0).elements(), call.tensor(1));
    return cost;
}

} // namespace opscope
