#include "base/number_types.h"

#include "base/text.h"

#include <absl/strings/str_replace.h>

#include <map>

namespace opscope {

std::optional<ElementType> elementTypeNamed(std::string_view name)
{
    static const std::map<std::string, ElementType> kTypes{
        {"double", {8, NumberType::Fp64}},
        {"float", {4, NumberType::Fp32}},
        {"half", {2, NumberType::Fp16}},
        {"float16", {2, NumberType::Fp16}},
        {"mlfloat16", {2, NumberType::Fp16}},
        {"bfloat16", {2, NumberType::Bf16}},
        {"signed char", {1, NumberType::Int8}},
        {"char", {1, NumberType::Int8}},
        {"int8", {1, NumberType::Int8}},
        {"unsigned char", {1}},
        {"byte", {1}},
        {"uint8", {1}},
        {"bool", {1}},
        {"qint8", {1, NumberType::Int8}},
        {"quint8", {1, NumberType::Int8}},
        {"quint4x2", {1, std::nullopt, 2}},
        {"quint2x4", {1, std::nullopt, 4}},
        {"bits1x8", {1, std::nullopt, 8}},
        {"bits2x4", {1, std::nullopt, 4}},
        {"bits4x2", {1, std::nullopt, 2}},
        {"bits8", {1}},
        {"float4_e2m1fn_x2", {1, NumberType::Fp4, 2}},
        {"short", {2}},
        {"short int", {2}},
        {"unsigned short", {2}},
        {"short unsigned int", {2}},
        {"int16", {2}},
        {"uint16", {2}},
        {"bits16", {2}},
        {"int", {4}},
        {"unsigned int", {4}},
        {"int32", {4}},
        {"uint32", {4}},
        {"qint32", {4}},
        {"long", {8}},
        {"long int", {8}},
        {"long long", {8}},
        {"long long int", {8}},
        {"__int64", {8}},
        {"unsigned long", {8}},
        {"long unsigned int", {8}},
        {"unsigned long long", {8}},
        {"long long unsigned int", {8}},
        {"unsigned __int64", {8}},
        {"int64", {8}},
        {"uint64", {8}},
        {"complex<half>", {4}},
        {"complex<bfloat16>", {4}},
        {"complexhalf", {4}},
        {"complex<float>", {8}},
        {"complexfloat", {8}},
        {"complex<double>", {16}},
        {"complexdouble", {16}},
    };
    // Compilers spell a C++ type differently, and Microsoft's writes `struct` before it.
    const std::string plain = absl::StrReplaceAll(text::lowered(name), {{"struct ", ""}, {"c10::", ""}, {"at::", ""}});
    if (plain.starts_with("float8"))
        return ElementType{.bytes = 1, .arithmetic = NumberType::Fp8, .kind = ElementType::Kind::Real};
    // PyTorch keeps each integer of fewer than eight bits in a byte of its own.
    if (plain.starts_with("dummy_"))
        return ElementType{1};
    const auto found = kTypes.find(plain);
    if (found == kTypes.end())
        return std::nullopt;
    ElementType type = found->second;
    if (plain == "bool")
        type.kind = ElementType::Kind::Truth;
    else if (plain.starts_with("complex"))
        type.kind = ElementType::Kind::Complex;
    else if (type.arithmetic && type.arithmetic != NumberType::Int8)
        type.kind = ElementType::Kind::Real;
    return type;
}

} // namespace opscope
