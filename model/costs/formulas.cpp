#include "costs/formulas.h"

#include "base/text.h"
#include "costs/attention_formulas.h"
#include "costs/elementwise_formulas.h"
#include "costs/matmul_formulas.h"

#include <re2/re2.h>

#include <algorithm>
#include <map>

namespace opscope {
namespace {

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

Entry elementwise(std::string_view names, std::uint32_t inputCount, Yields yields = Yields::Common)
{
    return {names, OpFamily::Elementwise, [=](const Call& call) { return elementwiseCost(call, inputCount, yields); }};
}

/// Returns an entry that uses the formula of `overload` for some calls. A trace does not name an op's overload, so the
/// arguments have to show it.
Entry withOverload(const Entry& usual, bool (*isOverload)(const Call&), const Entry& overload)
{
    return {usual.names, usual.family,
            [=](const Call& call) { return (isOverload(call) ? overload : usual).costOf(call); }};
}

bool isQuantized(const Call& call)
{
    return call.tensor(0).arithmetic() == NumberType::Fp8;
}

/// An `addmm` with a type for its result has one argument more than the usual five.
bool hasSixthNumber(const Call& call)
{
    return call.typeOfScalar(5).has_value();
}

/// A scaled matmul that is given no type keeps that of its factors. That is known only if its values were recorded.
bool isQuantizedWithValues(const Call& call)
{
    constexpr std::uint32_t kFastAccumulation = 7;
    return isQuantized(call) && call.typeOfScalar(kFastAccumulation);
}

Formulas listFormulas()
{
    using enum OpFamily;
    // clang-format off
    const std::vector<Entry> pyTorch{
        matmuls("mm bmm mv dot vdot", {.resultType = 2}),
        withOverload(matmuls("addmm baddbmm", {.firstFactor = 1, .bias = 0}),
                     hasSixthNumber, matmuls("", {.firstFactor = 1, .bias = 0, .resultType = 3})),
        matmuls("addmv _addmm_activation", {.firstFactor = 1, .bias = 0}),
        matmuls("_int_mm", {.resultElementBytes = 4}),
        withOverload(matmuls("_scaled_mm", {.bias = 4, .resultType = 6, .resultElementBytes = 2}),
                     isQuantizedWithValues, matmuls("", {.bias = 4, .resultType = 6})),
        matmuls("_scaled_mm_v2", {.bias = 8, .resultType = 9, .resultElementBytes = 2}),
        matmuls("_grouped_mm", {.bias = 3, .resultType = 4, .offsets = 2}),
        matmuls("_scaled_grouped_mm", {.bias = 5, .resultType = 7, .resultElementBytes = 2, .offsets = 4}),
        matmuls("_scaled_grouped_mm_v2", {.bias = 9, .resultType = 10, .resultElementBytes = 2, .offsets = 8}),
        {"convolution _convolution", Convolution, convolutionCost},
        {"convolution_backward", Convolution, convolutionBackwardCost},
        withOverload(attentions("_scaled_dot_product_flash_attention", {.causal = 4}),
                     isQuantized, attentions("", {.causal = 7})),
        attentions("_scaled_dot_product_flash_attention_for_cpu", {.causal = 4}),
        attentions("_scaled_dot_product_efficient_attention _scaled_dot_product_cudnn_attention", {.causal = 6}),
        attentions("_cudnn_attention_forward", {.causal = 10, .lengths = {4}}),
        withOverload(attentions("_flash_attention_forward",
                                {.tokenAxis = 1, .causal = 8, .windowSides = 11, .lengths = {3, 13}, .pages = 15}),
                     isQuantized, attentions("", {.tokenAxis = 1, .causal = 8, .windowSides = 14, .lengths = {3, 16}})),
        attentions("_efficient_attention_forward", {.tokenAxis = 1, .causal = 9, .windowSize = 13, .lengths = {4, 12}}),
        attentions("_scaled_dot_product_flash_attention_backward _scaled_dot_product_efficient_attention_backward",
                   {.isBackward = true, .causal = 11}),
        attentions("_scaled_dot_product_flash_attention_for_cpu_backward", {.isBackward = true, .causal = 7}),
        attentions("_scaled_dot_product_cudnn_attention_backward _cudnn_attention_backward",
                   {.isBackward = true, .causal = 14}),
        attentions("_flash_attention_backward", {.isBackward = true, .tokenAxis = 1, .causal = 11, .windowSides = 15}),
        attentions("_efficient_attention_backward",
                   {.isBackward = true, .tokenAxis = 1, .causal = 14, .windowSize = 18, .lengths = {6}}),
        elementwise("abs neg relu gelu silu mish leaky_relu elu softplus hardtanh hardswish hardsigmoid threshold "
                    "round floor ceil sign bitwise_not tril triu native_dropout", 1),
        elementwise("exp log log1p sqrt rsqrt reciprocal sin cos erf tanh sigmoid", 1, Yields::Real),
        elementwise("add sub rsub mul pow maximum minimum clamp_min clamp_max remainder masked_fill bitwise_and "
                    "bitwise_or gelu_backward silu_backward tanh_backward sigmoid_backward threshold_backward "
                    "leaky_relu_backward hardtanh_backward native_dropout_backward", 2),
        elementwise("div", 2, Yields::Real),
        elementwise("addcmul addcdiv clamp lerp where", 3),
        elementwise("eq ne lt le gt ge logical_and logical_or", 2, Yields::Truth),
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
    // Inductor writes a small matmul as a reduction, which then has flops as a template does.
    static const RE2 kReducedMatmul("^triton_(red|per)_.*_b?mm_");
    if (opType.starts_with(kTriton))
        opType = RE2::PartialMatch(opType, kReducedMatmul) ? "triton_tem"
                                                           : opType.substr(0, opType.find('_', kTriton.size()));
    const auto found = kFormulas.find(opType);
    return found == kFormulas.end() ? nullptr : &found->second;
}

bool multipliesMatrices(std::string_view opType)
{
    static const RE2 kPyTorch(
        R"(^[a-z_]\w*::(\w*_)?((b|add|addb|s|sp|hsp|sspadd|int4)?mm|gemm|matmul|(q|bi|tri)?linear)"
        R"(|q?conv(\dd|olution)?|rnn|lstm|gru|attention|attn|f?mha|fmoe|fused_moe|moe_forward|fused_experts)"
        R"(|f8f8bf16|f8i4bf16|bf16i4bf16|i8i8bf16)(_|$)|_fa\d_C::(varlen_)?[fb]wd$)");
    static const RE2 kOnnx(R"(^(\w*(MatMul|Gemm|Attention|LSTM)\w*|QLinearConv|ConvInteger|GRU|RNN)$)");
    // These ops prepare a product's operands, finish its result, or only share a word with one.
    static const RE2 kOther(
        "prepack|unpack|_pack_|reorder|flatten|quantize_weight|_thnn_|upsample|update|cache|Backward");
    return (RE2::PartialMatch(opType, kPyTorch) || RE2::PartialMatch(opType, kOnnx)) &&
           !RE2::PartialMatch(opType, kOther);
}

} // namespace opscope
