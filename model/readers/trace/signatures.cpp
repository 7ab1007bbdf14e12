#include "readers/trace/signatures.h"

#include "base/json_parsing.h"

#include <fmt/format.h>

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

Signature Signatures::parsePyTorch(StringId dims, StringId types, StringId values)
{
    std::vector<StringId> typeNames = textsIn(types);
    std::vector<StringId> valueTexts = textsIn(values);
    const std::vector<dom::element> arguments = elementsOf(*m_parser, m_builder[dims]);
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

SignatureId Signatures::ofPyTorch(StringId dims, StringId types, StringId values)
{
    if (!dims)
        return {};
    SignatureId& known = m_known[{dims, types, values}];
    if (!known)
        known = m_builder.signature(parsePyTorch(dims, types, values));
    return known;
}

SignatureId Signatures::ofOnnx(StringId inputs, StringId outputs)
{
    if (!inputs)
        return {};
    SignatureId& known = m_known[{inputs, outputs, StringId()}];
    if (!known) {
        const std::vector<Operand> results = parseOnnx(outputs);
        known = m_builder.signature({inputs, parseOnnx(inputs), results.empty() ? Operand() : results.front()});
    }
    return known;
}

} // namespace opscope
