#include "costs/call.h"

#include "base/text.h"

#include <algorithm>
#include <cmath>

namespace opscope {

double Tensor::size(int axis) const
{
    const int position = axis < 0 ? rank() + axis : axis;
    if (position < 0 || position >= rank() || sizes[static_cast<std::size_t>(position)] < 0)
        return NAN;
    return static_cast<double>(sizes[static_cast<std::size_t>(position)]);
}

double Tensor::elements() const
{
    double product = isGiven && !isSparse ? 1 : NAN;
    for (int axis = 0; axis < rank(); ++axis)
        product *= size(axis);
    return product;
}

double Tensor::bytesPerElement() const
{
    return type ? static_cast<double>(type->bytes) : NAN;
}

double Tensor::bytes() const
{
    double stored = isGiven ? elements() * bytesPerElement() : 0;
    for (int axis = 0; axis < std::min(rank(), std::numeric_limits<std::uint32_t>::digits); ++axis) {
        if ((repeatedAxes >> axis & 1U) != 0 && size(axis) > 0)
            stored /= size(axis);
    }
    return stored;
}

std::vector<Tensor> Call::allTensors() const
{
    std::vector<Tensor> tensors;
    for (const Operand& operand : m_signature.operands) {
        if (operand.shape)
            tensors.push_back(tensorOf(operand));
    }
    return tensors;
}

const Operand* Call::operandAt(std::uint32_t position) const
{
    const auto found = std::ranges::find(m_signature.operands, position, &Operand::position);
    return found == m_signature.operands.end() ? nullptr : &*found;
}

Tensor Call::tensorOf(const Operand& operand) const
{
    Tensor tensor{.type = elementTypeNamed(m_profile.strings[operand.type]),
                  .repeatedAxes = operand.repeatedAxes,
                  .isSparse = operand.isSparse};
    if (operand.shape)
        tensor.sizes = m_profile.shapes[operand.shape];
    tensor.isGiven = operand.shape || tensor.type;
    return tensor;
}

Tensor Call::tensor(std::uint32_t position) const
{
    const Operand* operand = operandAt(position);
    return operand != nullptr ? tensorOf(*operand) : Tensor();
}

std::optional<ElementType> Call::typeOfScalar(std::uint32_t position) const
{
    const Operand* operand = operandAt(position);
    if (operand == nullptr || m_profile.strings[operand->type] != "Scalar" || !operand->value)
        return std::nullopt;
    const std::string_view written = m_profile.strings[operand->value];
    if (written == "True" || written == "False")
        return elementTypeNamed("bool");
    return elementTypeNamed(text::toInteger(written) ? "long" : "float");
}

double Call::number(std::uint32_t position, int axis) const
{
    const Operand* operand = operandAt(position);
    std::string_view written = operand != nullptr ? m_profile.strings[operand->value] : "";
    if (written.starts_with('[') && written.ends_with(']'))
        written = written.substr(1, written.size() - 2);
    const std::vector<std::string_view> entries = text::split(written, ",");
    const std::size_t index = entries.size() == 1 ? 0 : static_cast<std::size_t>(axis);
    const std::string_view entry = index < entries.size() ? text::trimmed(entries[index]) : "";
    if (entry == "True" || entry == "False")
        return entry == "True" ? 1 : 0;
    const std::optional<std::int64_t> whole = text::toInteger(entry);
    return whole ? static_cast<double>(*whole) : NAN;
}

} // namespace opscope
