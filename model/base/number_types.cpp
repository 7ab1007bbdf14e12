#include "base/number_types.h"

#include "base/text.h"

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
        {"short", {2}},
        {"short int", {2}},
        {"int16", {2}},
        {"int", {4}},
        {"int32", {4}},
        {"long", {8}},
        {"long int", {8}},
        {"long long", {8}},
        {"int64", {8}},
        {"complex<float>", {8}},
        {"complexfloat", {8}},
        {"complex<double>", {16}},
        {"complexdouble", {16}},
    };
    const std::string plain = text::lowered(text::afterLast(name, "::"));
    if (plain.starts_with("float8"))
        return ElementType{1, NumberType::Fp8};
    const auto found = kTypes.find(plain);
    return found == kTypes.end() ? std::nullopt : std::optional(found->second);
}

} // namespace opscope
