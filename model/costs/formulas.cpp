#include "costs/formulas.h"

#include "base/text.h"
#include "costs/attention_formulas.h"
#include "costs/matmul_formulas.h"

#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <numeric>

namespace opscope {
namespace {

/// Returns the number of elements in the shape that all of the tensors broadcast to.
double broadcastElements(const std::vector<Tensor>& tensors)
{
    std::vector<double> sizesFromLast;
    for (const Tensor& tensor : tensors) {
        if (std::isnan(tensor.elements()))
            return NAN;
        sizesFromLast.resize(std::max(sizesFromLast.size(), tensor.sizes.size()), 1);
        for (int axis = 0; axis < tensor.rank(); ++axis) {
            if (const double size = tensor.size(-1 - axis); size != 1)
                sizesFromLast[static_cast<std::size_t>(axis)] = size;
        }
    }
    return std::accumulate(sizesFromLast.begin(), sizesFromLast.end(), 1.0, std::multiplies());
}

/// Orders tensors as PyTorch does when it chooses the type of a result: a real type beats a whole one, a tensor with
/// axes beats a single number, and then the wider type wins.
auto claimToResultType(const Tensor& tensor)
{
    const bool isReal = tensor.arithmetic() && tensor.arithmetic() != NumberType::Int8;
    return std::tuple(isReal && tensor.rank() > 0, tensor.rank() > 0, tensor.bytesPerElement());
}

/// Returns the cost of an op that reads its first `kInputs` arguments and writes a result of their common shape. Later
/// arguments are options, or the tensor that takes the result.
template <std::uint32_t kInputs, bool kYieldsTruth = false>
Cost elementwise(const Call& call)
{
    std::vector<Tensor> inputs;
    double inputBytes = 0;
    for (std::uint32_t position = 0; position < kInputs; ++position) {
        if (const Tensor input = call.tensor(position); input.isGiven) {
            inputs.push_back(input);
            inputBytes += input.bytes();
        }
    }
    if (inputs.empty())
        return {};
    const double elements = broadcastElements(inputs);
    double elementBytes = kYieldsTruth ? 1 : std::ranges::max(inputs, {}, claimToResultType).bytesPerElement();
    if (call.isInPlace())
        elementBytes = inputs.front().bytesPerElement();
    return {.bytes = inputBytes + elements * elementBytes, .elements = elements};
}

/// Returns the cost of an op that reads or writes `kPasses` tensors of the size of its first argument.
template <int kPasses>
Cost passes(const Call& call)
{
    const Tensor first = call.tensor(0);
    const double otherBytes = (kPasses - 1) * first.elements() * first.bytesPerElement();
    return {.bytes = first.isGiven ? first.bytes() + otherBytes : NAN, .elements = first.elements()};
}

Cost copy(const Call& call)
{
    const Tensor target = call.tensor(0);
    return {.bytes = target.elements() * target.bytesPerElement() + call.tensor(1).bytes(),
            .elements = target.elements()};
}

/// Returns the cost of a kernel that Inductor has written. Its arguments are all that it reads and writes.
Cost fusedKernel(const Call& call)
{
    // Such a kernel is named after its ops, and these touch only a part of a tensor.
    static const RE2 kPartial("_(embedding|index|gather|scatter|slice|select|split|nll_loss)");
    const std::vector<Tensor> tensors = call.allTensors();
    if (tensors.empty())
        return {};
    double bytes = RE2::PartialMatch(call.opType(), kPartial) ? NAN : 0;
    for (const Tensor& tensor : tensors)
        bytes += tensor.bytes();
    return {.bytes = bytes, .arithmetic = tensors.front().arithmetic()};
}

using Formulas = std::map<std::string, Formula, std::less<>>;

/// Gives one formula to the op types in `names`, which are separated by blanks. PyTorch's names are written without
/// `aten::`, and stand for their in-place forms too. Inductor's kernels go by the first two words of their names.
struct Entry {
    std::string_view names;
    OpFamily family;
    std::function<Cost(const Call&)> costOf;
};

Entry matmuls(std::string_view names, const MatmulArguments& arguments)
{
    return {names, OpFamily::Matmul, [arguments](const Call& call) { return matmulCost(call, arguments); }};
}

Entry attentions(std::string_view names, const AttentionArguments& arguments)
{
    return {names, OpFamily::Attention, [arguments](const Call& call) { return attentionCost(call, arguments); }};
}

Formulas listFormulas()
{
    using enum OpFamily;
    // clang-format off
    const std::vector<Entry> pyTorch{
        matmuls("mm bmm mv dot vdot", {}),
        matmuls("addmm baddbmm addmv _addmm_activation", {.firstFactor = 1, .bias = 0}),
        matmuls("_int_mm", {.resultElementBytes = 4}),
        matmuls("_scaled_mm", {.bias = 4, .resultType = 6, .resultElementBytes = 2}),
        matmuls("_scaled_mm_v2", {.bias = 8, .resultType = 9, .resultElementBytes = 2}),
        matmuls("_grouped_mm", {.bias = 3, .resultType = 4, .offsets = 2}),
        matmuls("_scaled_grouped_mm", {.bias = 5, .resultType = 7, .resultElementBytes = 2, .offsets = 4}),
        matmuls("_scaled_grouped_mm_v2", {.bias = 9, .resultType = 10, .resultElementBytes = 2, .offsets = 8}),
        {"convolution _convolution", Convolution, convolutionCost},
        {"convolution_backward", Convolution, convolutionBackwardCost},
        attentions("_scaled_dot_product_flash_attention _scaled_dot_product_flash_attention_for_cpu", {.causal = 4}),
        attentions("_scaled_dot_product_efficient_attention _scaled_dot_product_cudnn_attention", {.causal = 6}),
        attentions("_cudnn_attention_forward", {.causal = 10, .lengths = {4}}),
        attentions("_flash_attention_forward", {.tokenAxis = 1, .causal = 8, .windowSides = 11, .lengths = {3, 13}}),
        attentions("_efficient_attention_forward", {.tokenAxis = 1, .causal = 9, .windowSize = 13, .lengths = {4, 12}}),
        attentions("_scaled_dot_product_flash_attention_backward _scaled_dot_product_efficient_attention_backward",
                   {.isBackward = true, .causal = 11}),
        attentions("_scaled_dot_product_flash_attention_for_cpu_backward", {.isBackward = true, .causal = 7}),
        attentions("_scaled_dot_product_cudnn_attention_backward _cudnn_attention_backward",
                   {.isBackward = true, .causal = 14}),
        attentions("_flash_attention_backward", {.isBackward = true, .tokenAxis = 1, .causal = 11, .windowSides = 15}),
        attentions("_efficient_attention_backward",
                   {.isBackward = true, .tokenAxis = 1, .causal = 14, .windowSize = 18, .lengths = {6}}),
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
    const std::vector<Entry> others{
        attentions("flash_attn::_flash_attn_forward", {.tokenAxis = 1, .causal = 5, .windowSides = 6}),
        attentions("flash_attn::_flash_attn_backward",
                   {.isBackward = true, .tokenAxis = 1, .causal = 11, .windowSides = 12}),
        {"triton_poi triton_red triton_per triton_for", Fused, fusedKernel},
        {"triton_tem", Stated, fusedKernel},
        {"MatMul FusedMatMul Gemm FusedGemm", Matmul, onnxMatmulCost},
        {"Conv FusedConv", Convolution, onnxConvolutionCost},
        {"ConvTranspose", Convolution, onnxTransposedConvolutionCost},
    };
    // clang-format on

    Formulas formulas;
    for (const Entry& entry : pyTorch) {
        for (const std::string_view name : text::split(entry.names, " ")) {
            const std::string type = "aten::" + std::string(name);
            formulas[type] = formulas[type + "_"] = {entry.family, entry.costOf};
        }
    }
    for (const Entry& entry : others) {
        for (const std::string_view name : text::split(entry.names, " "))
            formulas[std::string(name)] = {entry.family, entry.costOf};
    }
    return formulas;
}

} // namespace

const Formula* formulaFor(std::string_view opType)
{
    static const Formulas kFormulas = listFormulas();
    constexpr std::string_view kTriton = "triton_";
    const auto found =
        kFormulas.find(opType.starts_with(kTriton) ? opType.substr(0, opType.find('_', kTriton.size())) : opType);
    return found == kFormulas.end() ? nullptr : &found->second;
}

bool multipliesMatrices(std::string_view opType)
{
    static const RE2 kPyTorch(
        R"(^[a-z_]\w*::(\w*_)?((b|add|addb|s|sp|hsp|sspadd|int4)?mm|gemm|matmul|(q|bi|tri)?linear)"
        R"(|q?conv(\dd|olution)?|rnn|lstm|gru|attention|attn)(_|$))");
    static const RE2 kOnnx(R"(^(\w*(MatMul|Gemm|Attention|LSTM)\w*|QLinearConv|ConvInteger|GRU|RNN)$)");
    // These ops prepare a product's operands, finish its result, or only share a word with one.
    static const RE2 kOther(
        "prepack|unpack|_pack_|reorder|flatten|quantize_weight|_thnn_|upsample|update|cache|Backward");
    return (RE2::PartialMatch(opType, kPyTorch) || RE2::PartialMatch(opType, kOnnx)) &&
           !RE2::PartialMatch(opType, kOther);
}

} // namespace opscope
