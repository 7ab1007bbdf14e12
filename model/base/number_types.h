#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace opscope {

/// The kinds of arithmetic for which a device has a peak rate of its own.
enum class NumberType : std::uint8_t { Fp64, Fp32, Tf32, Fp16, Bf16, Fp8, Fp4, Int8 };

/// The names of the number types as the device table spells them, in the order of `NumberType`.
inline constexpr auto kNumberTypeNames =
    std::to_array<std::string_view>({"fp64", "fp32", "tf32", "fp16", "bf16", "fp8", "fp4", "int8"});

inline std::string_view nameOf(NumberType type)
{
    return kNumberTypeNames[static_cast<std::size_t>(type)];
}

struct ElementType {
    /// PyTorch gives the result of several types the last of their kinds in this list.
    enum class Kind : std::uint8_t { Truth, Whole, Real, Complex };

    int bytes = 0;
    /// The arithmetic whose peak rate applies. It is none for a type that has no peak, such as `long`.
    std::optional<NumberType> arithmetic;
    /// A packed type holds several numbers in each element of a tensor.
    int valuesPerElement = 1;
    Kind kind = Kind::Whole;
};

/// Returns the type for a name as PyTorch, its collectives or ONNX Runtime spell it, such as `c10::BFloat16`. Returns
/// none for a name that is no tensor's type, such as `Scalar`.
std::optional<ElementType> elementTypeNamed(std::string_view name);

} // namespace opscope
