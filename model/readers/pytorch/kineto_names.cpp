#include "readers/pytorch/kineto_names.h"

#include "base/text.h"

#include <fmt/format.h>

namespace opscope {
namespace {

using Role = KinetoNames::Role;

constexpr std::string_view kModulePrefix = "nn.Module: ";

Role roleOfCategory(const std::string& category)
{
    if (category == "cpu_op" || category == "user_annotation" || category == "operator")
        return Role::Op;
    if (category.ends_with("_runtime") || category == "runtime" || category == "cuda_driver")
        return Role::RuntimeCall;
    if (category == "kernel" || category == "gpu_memcpy" || category == "gpu_memset" || category == "memcpy" ||
        category == "memset")
        return Role::DeviceEvent;
    return category == "python_function" ? Role::Frame : Role::Other;
}

} // namespace

Role KinetoNames::role(RunId run)
{
    const StringId category = m_events.category(run);
    if (!category)
        return Role::Other;
    Role& known = m_roles.grownTo(category);
    if (known == Role::Unknown)
        known = roleOfCategory(text::lowered(m_builder[category]));
    return known == Role::Frame && m_events.name(run).starts_with(kModulePrefix) ? Role::Module : known;
}

KinetoNames::Meaning KinetoNames::meaning(RunId run)
{
    const StringId id = m_events.runs.name[run];
    if (!id)
        return {};
    Meaning& known = m_meanings.grownTo(id);
    if (!std::exchange(known.known, true)) {
        const std::string_view name = m_builder[id];
        const auto step = name.starts_with("ProfilerStep#") ? text::toInteger(text::after(name, "#")) : std::nullopt;
        known.type = name.starts_with(kModulePrefix) ? m_builder.intern(name.substr(kModulePrefix.size()))
                     : step                          ? m_builder.intern(kStepMarkerType)
                                                     : id;
        known.step = step ? m_builder.step(*step) : StepId();
        known.isBackwardRoot = name.starts_with("autograd::engine::evaluate_function: ");
    }
    return known;
}

StackId KinetoNames::callStack(StringId text)
{
    StackId& known = m_callStacks.grownTo(text);
    if (!known) {
        const auto innermostFirst = text::split(m_builder[text], ";");
        for (auto name = innermostFirst.rbegin(); name != innermostFirst.rend(); ++name) {
            if (const FrameId next = m_events.frame(m_builder.intern(text::trimmed(*name))))
                known = m_builder.stack(known, next);
        }
    }
    return known;
}

StringId KinetoNames::shapes(StringId dims)
{
    if (!dims)
        return {};
    StringId& known = m_shapes.grownTo(dims);
    if (!known) {
        std::string shown;
        char previous = 0;
        for (const char c : m_builder[dims]) {
            if (c == ',')
                shown += previous == ']' ? ", " : "x";
            else if (c == ']' && previous == '[')
                shown += '-';
            else if (c != '[' && c != ']' && !text::isBlank(c))
                shown += c;
            previous = text::isBlank(c) ? previous : c;
        }
        known = m_builder.intern(shown);
    }
    return known;
}

DeviceId kinetoCpu(Events& events)
{
    return events.device("cpu", DeviceRole::Host);
}

DeviceId kinetoGpu(Events& events, std::int64_t index)
{
    return events.device(fmt::format("gpu:{}", index), DeviceRole::Execution);
}

} // namespace opscope
