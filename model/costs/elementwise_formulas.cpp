#include "costs/elementwise_formulas.h"

#include <algorithm>
#include <numeric>

namespace opscope {
namespace {

using Kind = ElementType::Kind;

constexpr int kFloatBytes = 4;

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

/// Returns the type that PyTorch promotes two tensors to, as far as its kind and size go.
ElementType promoted(const ElementType& a, const ElementType& b)
{
    if (a.kind != b.kind)
        return a.kind > b.kind ? a : b;
    // Neither of half and bfloat16 holds all values of the other.
    if (a.kind == Kind::Real && a.bytes == 2 && b.bytes == 2 && a.arithmetic != b.arithmetic)
        return {.bytes = kFloatBytes, .kind = Kind::Real};
    return a.bytes >= b.bytes ? a : b;
}

/// Returns the inputs' common type, or none if one of theirs is unknown. A single number counts only if its kind is
/// above that of all tensors with axes.
std::optional<ElementType> commonTypeOf(const Call& call, std::uint32_t inputCount)
{
    std::optional<ElementType> ofTensors;
    std::optional<ElementType> ofNumbers;
    for (std::uint32_t position = 0; position < inputCount; ++position) {
        const Tensor input = call.tensor(position);
        const std::optional<ElementType> type = input.isGiven ? input.type : call.typeOfScalar(position);
        std::optional<ElementType>& common = input.rank() > 0 ? ofTensors : ofNumbers;
        if (type)
            common = promoted(common.value_or(*type), *type);
        else if (input.isGiven)
            return std::nullopt;
    }
    if (!ofTensors || !ofNumbers)
        return ofTensors ? ofTensors : ofNumbers;
    // One of Python's numbers is recorded as a double, and counts as a float.
    if (ofNumbers->kind == Kind::Real)
        ofNumbers->bytes = std::min(ofNumbers->bytes, kFloatBytes);
    return ofNumbers->kind > ofTensors->kind ? ofNumbers : ofTensors;
}

double bytesOfResultElement(const Call& call, std::uint32_t inputCount, Yields yields)
{
    if (call.isInPlace())
        return call.tensor(0).bytesPerElement();
    if (yields == Yields::Truth)
        return 1;
    const std::optional<ElementType> common = commonTypeOf(call, inputCount);
    if (!common)
        return NAN;
    return yields == Yields::Real && common->kind < Kind::Real ? kFloatBytes : common->bytes;
}

} // namespace

Cost elementwiseCost(const Call& call, std::uint32_t inputCount, Yields yields)
{
    std::vector<Tensor> inputs;
    double inputBytes = 0;
    for (std::uint32_t position = 0; position < inputCount; ++position) {
        if (const Tensor input = call.tensor(position); input.isGiven) {
            inputs.push_back(input);
            inputBytes += input.bytes();
        }
    }
    if (inputs.empty())
        return {};
    const double elements = broadcastElements(inputs);
    return {.bytes = inputBytes + elements * bytesOfResultElement(call, inputCount, yields), .elements = elements};
}

} // namespace opscope
