#pragma once

#include "base/number_types.h"
#include "profile/profile.h"

/// Presents an op's arguments as the formulas read them. Any number that was not recorded is NaN, so a formula needs no
/// checks of its own: what it cannot know comes out as NaN too.
namespace opscope {

struct Tensor {
    std::span<const std::int64_t> sizes;
    std::optional<ElementType> type;
    /// Says whether the argument is a tensor. It is false for a scalar, and for an optional tensor that the caller left
    /// out.
    bool isGiven = false;
    /// These two are as in `Operand`.
    std::uint32_t repeatedAxes = 0;
    bool isSparse = false;

    int rank() const { return static_cast<int>(sizes.size()); }
    /// Returns the size along `axis`. A negative axis counts from the end.
    double size(int axis) const;
    /// Returns the product of the sizes. It is unknown for a sparse tensor, which holds fewer elements than that.
    double elements() const;
    double bytesPerElement() const;
    int valuesPerElement() const { return type ? type->valuesPerElement : 1; }
    /// Returns the bytes that hold the tensor, in which an axis of stride 0 counts once. They are 0 for a tensor that
    /// was not given.
    double bytes() const;
    std::optional<NumberType> arithmetic() const { return type ? type->arithmetic : std::nullopt; }
};

class Call {
public:
    Call(const Profile& profile, std::string_view opType, const Signature& signature)
        : m_profile(profile), m_opType(opType), m_signature(signature)
    {
    }

    std::string_view opType() const { return m_opType; }
    /// Says whether the op writes its result to its first argument.
    bool isInPlace() const { return m_opType.ends_with('_'); }
    std::vector<Tensor> allTensors() const;
    Tensor tensor(std::uint32_t position) const;
    /// Returns the op's result, which only ONNX Runtime records.
    Tensor result() const { return tensorOf(m_signature.result); }
    /// Returns the entry for `axis` if the argument is a list such as `[2, 2]`, or else the scalar itself. A list of
    /// one entry stands for every axis. `True` and `False` are 1 and 0.
    double number(std::uint32_t position, int axis = 0) const;
    /// Returns the type of an argument that is a plain number. It is none for any other, or if no value was recorded.
    std::optional<ElementType> typeOfScalar(std::uint32_t position) const;

private:
    const Operand* operandAt(std::uint32_t position) const;
    Tensor tensorOf(const Operand& operand) const;

    const Profile& m_profile;
    std::string_view m_opType;
    const Signature& m_signature;
};

} // namespace opscope
