#include "readers/trace/signatures.h"

#include "base/json_parsing.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace opscope {
namespace {

namespace dom = simdjson::dom;

/// Returns the elements of the list, or none if `json` is anything else. They are valid until the parser is used again.
std::vector<dom::element> elementsOf(dom::parser& parser, std::string_view json)
{
    dom::array list;
    if (json::parse(parser, json).get(list) != simdjson::SUCCESS)
        return {};
    std::vector<dom::element> elements;
    for (const dom::element element : list)
        elements.push_back(element);
    return elements;
}

/// Returns the sizes in `value`, or none unless it is a list of whole numbers.
std::optional<std::vector<std::int64_t>> sizesOf(dom::element value)
{
    dom::array list;
    if (value.get(list) != simdjson::SUCCESS)
        return std::nullopt;
    std::vector<std::int64_t> sizes;
    for (const dom::element element : list) {
        if (element.get(sizes.emplace_back()) != simdjson::SUCCESS)
            return std::nullopt;
    }
    return sizes;
}

/// Returns the text of one tensor's shape, such as `2x3`, or the JSON of anything else that stands in its place.
std::string shapeText(dom::element tensor)
{
    const std::optional<std::vector<std::int64_t>> sizes = sizesOf(tensor);
    if (!sizes)
        return simdjson::minify(tensor);
    return sizes->empty() ? "-" : fmt::to_string(fmt::join(*sizes, "x"));
}

/// Formats the shapes of all arguments, so that `[[2, 3], []]` becomes `2x3, -`. A list of tensors keeps its brackets,
/// as in `[2x3, 4x3], -`.
std::string shapesText(const std::vector<dom::element>& arguments)
{
    std::vector<std::string> texts;
    for (const dom::element argument : arguments) {
        dom::array tensors;
        if (sizesOf(argument) || argument.get(tensors) != simdjson::SUCCESS) {
            texts.push_back(shapeText(argument));
            continue;
        }
        std::vector<std::string> members;
        for (const dom::element tensor : tensors)
            members.push_back(shapeText(tensor));
        texts.push_back(fmt::format("[{}]", fmt::join(members, ", ")));
    }
    return texts.empty() ? "-" : fmt::to_string(fmt::join(texts, ", "));
}

void applyStrides(const std::vector<std::int64_t>& strides, Operand& operand)
{
    constexpr std::size_t kMostAxes = 32;
    operand.isSparse = strides.empty();
    for (std::size_t axis = 0; axis < std::min(strides.size(), kMostAxes); ++axis) {
        if (strides[axis] == 0)
            operand.repeatedAxes |= 1U << axis;
    }
}

} // namespace

Signatures::Signatures(ProfileBuilder& builder) : m_builder(builder), m_parser(std::make_unique<dom::parser>()) {}

Signatures::~Signatures() = default;

std::vector<StringId> Signatures::textsIn(StringId list)
{
    std::vector<StringId> texts;
    for (const dom::element element : elementsOf(*m_parser, m_builder[list])) {
        std::string_view content;
        texts.push_back(element.get(content) == simdjson::SUCCESS ? m_builder.intern(content) : StringId());
    }
    return texts;
}

Signature Signatures::parsePyTorch(const PyTorchLists& lists)
{
    std::vector<StringId> typeNames = textsIn(lists.types);
    std::vector<StringId> valueTexts = textsIn(lists.values);
    std::vector<std::optional<std::vector<std::int64_t>>> strides;
    for (const dom::element element : elementsOf(*m_parser, m_builder[lists.strides]))
        strides.push_back(sizesOf(element));
    const std::vector<dom::element> arguments = elementsOf(*m_parser, m_builder[lists.dims]);
    strides.resize(arguments.size());
    typeNames.resize(arguments.size());
    valueTexts.resize(arguments.size());

    Signature signature{.shapesText = m_builder.intern(shapesText(arguments))};
    for (std::uint32_t position = 0; position < arguments.size(); ++position) {
        const auto addOperand = [&](const std::optional<std::vector<std::int64_t>>& sizes) {
            const ShapeId shape = sizes && !sizes->empty() ? m_builder.shape(*sizes) : ShapeId();
            signature.operands.push_back({position, shape, typeNames[position], valueTexts[position]});
        };
        const auto sizes = sizesOf(arguments[position]);
        dom::array tensors;
        if (sizes || arguments[position].get(tensors) != simdjson::SUCCESS) {
            addOperand(sizes);
            if (const auto& ofTensor = strides[position]; ofTensor && signature.operands.back().shape)
                applyStrides(*ofTensor, signature.operands.back());
            continue;
        }
        for (const dom::element tensor : tensors)
            addOperand(sizesOf(tensor));
    }
    return signature;
}

std::vector<Operand> Signatures::parseOnnx(StringId typesAndShapes)
{
    std::vector<Operand> operands;
    for (const dom::element argument : elementsOf(*m_parser, m_builder[typesAndShapes])) {
        Operand operand{.position = static_cast<std::uint32_t>(operands.size())};
        dom::object tensor;
        if (argument.get(tensor) == simdjson::SUCCESS && tensor.size() == 1) {
            operand.type = m_builder.intern(tensor.begin().key());
            const auto sizes = sizesOf(tensor.begin().value());
            if (sizes && !sizes->empty())
                operand.shape = m_builder.shape(*sizes);
        }
        operands.push_back(operand);
    }
    return operands;
}

SignatureId Signatures::ofPyTorch(const PyTorchLists& lists)
{
    if (!lists.dims)
        return {};
    SignatureId& known = m_known[{lists.dims, lists.types, lists.values, lists.strides}];
    if (!known)
        known = m_builder.signature(parsePyTorch(lists));
    return known;
}

SignatureId Signatures::ofOnnx(StringId inputs, StringId outputs)
{
    if (!inputs)
        return {};
    SignatureId& known = m_known[{inputs, outputs}];
    if (!known) {
        const std::vector<Operand> results = parseOnnx(outputs);
        known = m_builder.signature({inputs, parseOnnx(inputs), results.empty() ? Operand() : results.front()});
    }
    return known;
}

} // namespace opscope
