#include "costs/formulas.h"

#include "base/text.h"

#include <algorithm>
#include <map>

namespace opscope {
namespace {

/// Returns the cost of multiplying `a` by a matrix of `n` columns. The result has the shape of `a`, with `n` as the
/// size of its last axis.
Cost product(const Tensor& a, double n, double otherBytes, double resultElementBytes)
{
    const double k = a.size(-1);
    const double elements = k == 0 ? 0 : a.elements() / k * n;
    return {.flops = 2 * elements * k,
            .bytes = a.bytes() + otherBytes + elements * resultElementBytes,
            .arithmetic = a.arithmetic(),
            .elements = elements,
            .m = a.size(-2),
            .n = n,
            .k = k};
}

/// Returns the cost of a matmul whose factors are the argument at `kFirstFactor` and the next one. Any tensor before
/// them is added to the product, which is not counted as flops.
template <std::uint32_t kFirstFactor>
Cost matmul(const Call& call)
{
    const Tensor a = call.tensor(kFirstFactor);
    const Tensor b = call.tensor(kFirstFactor + 1);
    const double addedBytes = kFirstFactor > 0 ? call.tensor(0).bytes() : 0;
    const bool isByVector = b.rank() == 1;
    return product(a, isByVector ? 1 : b.size(-1), b.bytes() + addedBytes, a.bytesPerElement());
}

Cost integerMatmul(const Call& call)
{
    constexpr double kResultElementBytes = 4;
    return product(call.tensor(0), call.tensor(1).size(-1), call.tensor(1).bytes(), kResultElementBytes);
}

Cost scaledMatmul(const Call& call)
{
    constexpr double kResultElementBytes = 2;
    const Tensor b = call.tensor(1);
    const Tensor bias = call.tensor(4);
    return product(call.tensor(0), b.size(-1), b.bytes() + bias.bytes(), kResultElementBytes);
}

/// Returns the flops of a convolution. `slidElements` counts the elements of the output, or of the input if the
/// convolution is transposed. Each of them takes a multiply and an add for every weight of its channel.
double convolutionFlops(double slidElements, const Tensor& weights)
{
    return 2 * slidElements * weights.elements() / weights.size(0);
}

Cost convolution(const Call& call)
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

Cost convolutionBackward(const Call& call)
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

/// Returns how many pairs of a query and a key are scored, over all heads. `sequenceAxis` is the axis that counts the
/// tokens.
double scoreCount(const Tensor& q, const Tensor& k, int sequenceAxis, double isCausal)
{
    constexpr int kRank = 4;
    if (q.rank() != kRank || k.rank() != kRank)
        return NAN;
    const double all = q.elements() / q.size(-1) * k.size(sequenceAxis);
    // With unequal lengths the mask's shape differs among kernels, so all pairs count.
    return q.size(sequenceAxis) == k.size(sequenceAxis) ? all * (1 - isCausal / 2) : all;
}

template <std::uint32_t kCausal, int kSequenceAxis = 2>
Cost attention(const Call& call)
{
    const Tensor q = call.tensor(0);
    const Tensor k = call.tensor(1);
    const Tensor v = call.tensor(2);
    const double resultBytes = q.bytes() / q.size(-1) * v.size(-1);
    return {.flops = 2 * scoreCount(q, k, kSequenceAxis, call.number(kCausal)) * (q.size(-1) + v.size(-1)),
            .bytes = q.bytes() + k.bytes() + v.bytes() + resultBytes,
            .arithmetic = q.arithmetic()};
}

/// Returns the cost of attention's backward pass. No fused kernel keeps the scores, so that pass computes them again.
template <std::uint32_t kCausal, int kSequenceAxis = 2>
Cost attentionBackward(const Call& call)
{
    const Tensor q = call.tensor(1);
    const Tensor k = call.tensor(2);
    const Tensor v = call.tensor(3);
    return {.flops = 2 * scoreCount(q, k, kSequenceAxis, call.number(kCausal)) * (3 * q.size(-1) + 2 * v.size(-1)),
            .bytes = call.tensor(0).bytes() + 2 * (q.bytes() + k.bytes() + v.bytes()),
            .arithmetic = q.arithmetic()};
}

/// Returns the cost of an op that reads its first `kInputs` arguments and writes a result as large as the largest of
/// them. Later arguments are options, or the tensor that takes the result.
template <std::uint32_t kInputs, bool kYieldsTruth = false>
Cost elementwise(const Call& call)
{
    Tensor largest = call.tensor(0);
    double inputBytes = 0;
    for (std::uint32_t position = 0; position < kInputs; ++position) {
        const Tensor input = call.tensor(position);
        inputBytes += input.bytes();
        if (std::pair(input.elements(), input.bytes()) > std::pair(largest.elements(), largest.bytes()))
            largest = input;
    }
    const double resultBytes = largest.elements() * (kYieldsTruth ? 1 : largest.bytesPerElement());
    return {.bytes = inputBytes + resultBytes, .elements = largest.elements()};
}

/// Returns the cost of an op that reads or writes `kPasses` tensors of the size of its first argument.
template <int kPasses>
Cost passes(const Call& call)
{
    const Tensor first = call.tensor(0);
    return {.bytes = kPasses * first.elements() * first.bytesPerElement(), .elements = first.elements()};
}

Cost copy(const Call& call)
{
    const Tensor target = call.tensor(0);
    return {.bytes = target.elements() * target.bytesPerElement() + call.tensor(1).bytes(),
            .elements = target.elements()};
}

/// Returns the cost of an ONNX matmul from its first factor and its result, since ONNX Runtime leaves constant weights
/// out of the inputs.
Cost onnxMatmul(const Call& call)
{
    const Tensor a = call.tensor(0);
    const Tensor y = call.result();
    const bool isTransposed = a.rank() > 1 && a.rank() == y.rank() && a.size(-2) != y.size(-2);
    const double k = a.size(isTransposed ? -2 : -1);
    const Tensor b = call.tensor(1);
    const double secondBytes = b.rank() > 1 ? b.bytes() : k * y.size(-1) * a.bytesPerElement();
    return {.flops = 2 * y.elements() * k, .bytes = a.bytes() + secondBytes + y.bytes(), .arithmetic = a.arithmetic()};
}

Cost onnxConvolution(const Call& call)
{
    const Tensor x = call.tensor(0);
    const Tensor w = call.tensor(1);
    if (w.rank() != x.rank())
        return {};
    return {.flops = convolutionFlops(call.result().elements(), w),
            .bytes = x.bytes() + w.bytes() + call.tensor(2).bytes() + call.result().bytes(),
            .arithmetic = x.arithmetic()};
}

Cost onnxTransposedConvolution(const Call& call)
{
    Cost cost = onnxConvolution(call);
    if (!std::isnan(cost.flops))
        cost.flops = convolutionFlops(call.tensor(0).elements(), call.tensor(1));
    return cost;
}

using Formulas = std::map<std::string, Formula, std::less<>>;

/// Gives one formula to the op types in `names`, which are separated by blanks. PyTorch's names are written without
/// `aten::`, and stand for their in-place forms too.
struct Entry {
    std::string_view names;
    OpFamily family;
    Cost (*costOf)(const Call&);
};

Formulas listFormulas()
{
    using enum OpFamily;
    // clang-format off
    const std::vector<Entry> pyTorch{
        {"mm bmm mv", Matmul, matmul<0>},
        {"addmm baddbmm addmv _addmm_activation", Matmul, matmul<1>},
        {"_int_mm", Matmul, integerMatmul},
        {"_scaled_mm", Matmul, scaledMatmul},
        {"convolution _convolution", Convolution, convolution},
        {"convolution_backward", Convolution, convolutionBackward},
        {"_scaled_dot_product_flash_attention _scaled_dot_product_flash_attention_for_cpu", Attention, attention<4>},
        {"_scaled_dot_product_efficient_attention _scaled_dot_product_cudnn_attention", Attention, attention<6>},
        {"_flash_attention_forward", Attention, attention<8, 1>},
        {"_scaled_dot_product_flash_attention_backward _scaled_dot_product_efficient_attention_backward",
         Attention, attentionBackward<11>},
        {"_flash_attention_backward", Attention, attentionBackward<11, 1>},
        {"_scaled_dot_product_cudnn_attention_backward", Attention, attentionBackward<14>},
        {"_scaled_dot_product_flash_attention_for_cpu_backward", Attention, attentionBackward<7>},
        {"abs neg exp log log1p sqrt rsqrt reciprocal sin cos erf tanh sigmoid relu gelu silu mish leaky_relu elu "
         "softplus hardtanh hardswish hardsigmoid threshold clamp clamp_min clamp_max round floor ceil sign "
         "bitwise_not tril triu native_dropout", Elementwise, elementwise<1>},
        {"add sub rsub mul div pow maximum minimum remainder masked_fill bitwise_and bitwise_or gelu_backward "
         "silu_backward tanh_backward sigmoid_backward threshold_backward leaky_relu_backward hardtanh_backward "
         "native_dropout_backward", Elementwise, elementwise<2>},
        {"addcmul addcdiv lerp where", Elementwise, elementwise<3>},
        {"eq ne lt le gt ge logical_and logical_or", Elementwise, elementwise<2, true>},
        {"fill", Elementwise, passes<1>},
        {"copy", Copy, copy},
        {"native_layer_norm native_batch_norm cudnn_batch_norm miopen_batch_norm native_group_norm _fused_rms_norm",
         Normalisation, passes<2>},
        {"native_layer_norm_backward native_batch_norm_backward cudnn_batch_norm_backward miopen_batch_norm_backward "
         "native_group_norm_backward _fused_rms_norm_backward", Normalisation, passes<3>},
        {"_softmax _log_softmax", Softmax, passes<2>},
        {"_softmax_backward_data _log_softmax_backward_data", Softmax, passes<3>},
        {"sum mean prod amax amin argmax argmin var std var_mean norm linalg_vector_norm", Reduction, passes<1>},
    };
    const std::vector<Entry> onnx{
        {"MatMul FusedMatMul Gemm FusedGemm", Matmul, onnxMatmul},
        {"Conv FusedConv", Convolution, onnxConvolution},
        {"ConvTranspose", Convolution, onnxTransposedConvolution},
    };
    // clang-format on

    Formulas formulas;
    for (const Entry& entry : pyTorch) {
        for (const std::string_view name : text::split(entry.names, " ")) {
            const std::string type = "aten::" + std::string(name);
            formulas[type] = formulas[type + "_"] = {entry.family, entry.costOf};
        }
    }
    for (const Entry& entry : onnx) {
        for (const std::string_view name : text::split(entry.names, " "))
            formulas[std::string(name)] = {entry.family, entry.costOf};
    }
    return formulas;
}

} // namespace

const Formula* formulaFor(std::string_view opType)
{
    static const Formulas kFormulas = listFormulas();
    const auto found = kFormulas.find(opType);
    return found == kFormulas.end() ? nullptr : &found->second;
}

} // namespace opscope
