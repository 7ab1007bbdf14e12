#include "readers/xspace/op_naming.h"

#include "base/text.h"
#include "readers/xspace/xspace_keys.h"

#include <fmt/format.h>
#include <re2/re2.h>

namespace opscope {
namespace {

using xspace::kDisplayName;
using xspace::kTfOp;

const NumberKey kProgramId{"program_id"};
const TextKey kName{"name"};
const TextKey kHloOp{"hlo_op"};
const TextKey kHloModule{"hlo_module"};
const TextKey kLevelZero{"level 0"};
const TextKey kAnnotation{"annotation"};
const TextKey kSourceStack{"source_stack"};

/// Says whether the op at `path` is a gradient, and whose stack it has. JAX files a gradient under the line of its
/// forward op, and TensorFlow files it under the line that asked for gradients.
Gradient gradientOf(std::string_view path)
{
    if (text::contains(path, "transpose(jvp("))
        return Gradient::ForwardStack;
    return text::contains(path, "gradient_tape/") ? Gradient::OwnStack : Gradient::No;
}

/// Returns the op type in a name such as `jit(f)/dot_general[precision=None]` or `model/conv_3`.
std::string_view shortForm(std::string_view name)
{
    return text::withoutNumber(text::afterLast(text::before(name, "["), "/"), "_");
}

template <class Map, class Make>
OpNaming::Named remembered(Map& map, const typename Map::key_type& key, Make make)
{
    if (const auto found = map.find(key); found != map.end())
        return found->second;
    return map[key] = make();
}

} // namespace

OpNaming::Named OpNaming::named(std::string_view path, std::string_view type)
{
    return {.path = m_builder.splitPath(path), .type = m_builder.intern(type), .gradient = gradientOf(path)};
}

OpNaming::Named OpNaming::byFullName(std::string_view fullName)
{
    static const RE2 kTensorFlow("[A-Za-z0-9.][A-Za-z0-9_./>-]*:[A-Z_][A-Za-z0-9_]*");
    static const RE2 kJax(R"((?s)[^:]+:([a-z_][a-z0-9_]*(\[.*\])?)?)");
    const std::string_view name = text::before(fullName, ":");
    const std::string_view type = text::after(fullName, ":");
    if (RE2::FullMatch(fullName, kTensorFlow))
        return named(name, type);
    return RE2::FullMatch(fullName, kJax) ? named(name, shortForm(type.empty() ? name : type)) : Named();
}

OpNaming::Named OpNaming::byHostName(std::string_view name)
{
    constexpr std::string_view kEager = "EagerLocalExecute: ";
    if (name.starts_with('$'))
        return {};
    if (const std::string_view type = name.substr(std::min(kEager.size(), name.size()));
        name.starts_with(kEager) && !type.starts_with("__"))
        return {m_builder.path({}, type), m_builder.intern(fmt::format("{} (eager)", type))};
    if (!name.starts_with("Iterator::"))
        return byFullName(name);
    PathId path;
    for (const std::string_view part : text::split(name, "::"))
        path = m_builder.path(path, part);
    return {path, m_builder.intern("Dataset")};
}

StackId OpNaming::sourceStack(std::string_view lines)
{
    static const RE2 kPlace(R"((.*?):(\d+)(?::-?\d+)?\s*)");
    StackId stack;
    for (const std::string_view line : text::split(lines, "\n")) {
        std::string file;
        if (std::int32_t number = 0; RE2::FullMatch(line, kPlace, &file, &number))
            stack = m_builder.stack(stack, m_builder.frame({.file = m_builder.intern(file), .line = number}));
    }
    return stack;
}

OpNaming::Named OpNaming::nameXlaOp(SliceId slice, std::string_view instruction, std::string_view module)
{
    const auto program = m_events.number(slice, kProgramId);
    const std::string_view bareModule = module.ends_with(')') ? module.substr(0, module.rfind('(')) : module;
    const HloModules::Instruction known = m_modules.find(
        program ? fmt::format("{}({})", bareModule, static_cast<std::uint64_t>(*program)) : std::string(module),
        instruction);
    const std::string_view name =
        text::afterLast(known.opName ? m_builder[known.opName] : m_events.text(slice, kName), ";");
    const std::string_view tfOp = m_events.text(slice, kTfOp);

    Named result = tfOp.starts_with("XlaModule") ? Named() : byFullName(tfOp);
    if (!result.path && known.opType)
        result = named(name.empty() ? instruction : name, shortForm(m_builder[known.opType]));
    if (!result.path && text::contains(name, "/"))
        result = named(name, shortForm(name));
    if (!result.path) {
        result = {m_builder.path(bareModule.empty() ? PathId() : m_builder.path({}, bareModule), instruction),
                  m_builder.intern(text::withoutNumber(instruction, "."))};
    }
    const StackId stated = sourceStack(m_events.text(slice, kSourceStack));
    result.stack = stated ? stated : known.stack;
    return result;
}

OpNaming::Named OpNaming::xlaOp(SliceId slice, StringId instruction, StringId module)
{
    const auto key = std::tuple(instruction, module, m_events.number(slice, kProgramId).value_or(0),
                                m_events.textId(slice, kTfOp), m_events.textId(slice, kName));
    return remembered(m_xlaOps, key, [&] {
        return nameXlaOp(slice, text::afterLast(m_builder[instruction], "::"), m_builder[module]);
    });
}

OpNaming::Named OpNaming::hostEvent(SliceId slice)
{
    if (const StringId instruction = m_events.textId(slice, kHloOp))
        return xlaOp(slice, instruction, m_events.textId(slice, kHloModule));
    return remembered(m_hostNames, m_events.slices.name[slice], [&] { return byHostName(m_events.name(slice)); });
}

OpNaming::Named OpNaming::gpuEvent(SliceId slice)
{
    if (m_events.textId(slice, kHloOp))
        return hostEvent(slice);
    for (const TextKey& key : {kTfOp, kLevelZero, kAnnotation}) {
        if (const StringId written = m_events.textId(slice, key)) {
            return remembered(m_fullNames, written,
                              [&] { return byFullName(text::before(text::before(m_builder[written], "#"), "::")); });
        }
    }
    return {};
}

OpNaming::Named OpNaming::tpuEvent(SliceId slice, StringId module)
{
    StringId instruction = m_events.textId(slice, kHloOp);
    instruction = instruction ? instruction : m_events.textId(slice, kDisplayName);
    const StringId stated = m_events.textId(slice, kHloModule);
    return xlaOp(slice, instruction ? instruction : m_events.slices.name[slice], stated ? stated : module);
}

} // namespace opscope
