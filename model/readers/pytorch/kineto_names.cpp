#include "readers/pytorch/kineto_names.h"

#include "base/text.h"
#include "profile/frame_name.h"
#include "steps/step_names.h"

#include <fmt/format.h>

namespace opscope {
namespace {

using Role = KinetoNames::Role;

Role roleOfCategory(const std::string& category)
{
    if (category == "cpu_op" || category == "user_annotation" || category == "operator")
        return Role::Op;
    if (category.ends_with("_runtime") || category == "runtime" || category.ends_with("_driver"))
        return Role::RuntimeCall;
    if (category == "kernel" || category.ends_with("memcpy") || category.ends_with("memset") ||
        category == "mtia_ccp_events")
        return Role::DeviceEvent;
    return category == "python_function" ? Role::Frame : Role::Other;
}

} // namespace

Role KinetoNames::role(SliceId slice)
{
    const StringId category = m_events.category(slice);
    const Role role = m_roles.get(category, [&] { return roleOfCategory(text::lowered(m_builder[category])); });
    return role == Role::Frame && m_events.name(slice).starts_with(kModulePrefix) ? Role::Module : role;
}

OpRole KinetoNames::opRole(SliceId slice)
{
    if (role(slice) == Role::RuntimeCall)
        return OpRole::RuntimeCall;
    const StringId category = m_events.category(slice);
    const bool isStated =
        m_annotationCategories.get(category, [&] { return text::lowered(m_builder[category]) == "user_annotation"; });
    return isStated || meaning(slice).looksLikeAnnotation ? OpRole::Annotation : OpRole::Operator;
}

KinetoNames::Meaning KinetoNames::meaningOf(StringId name)
{
    const std::string_view written = m_builder[name];
    if (written.starts_with(kModulePrefix))
        return {m_builder.intern(written.substr(kModulePrefix.size()))};
    if (written.starts_with("ProfilerStep#")) {
        if (const auto number = text::toInteger(text::after(written, "#")))
            return {.type = m_builder.intern(kStepMarkerType),
                    .step = m_builder.step(*number),
                    .looksLikeAnnotation = true};
    }
    return {.type = name,
            .isBackwardRoot = written.starts_with("autograd::engine::evaluate_function: "),
            .looksLikeAnnotation = text::contains(written, "#")};
}

const KinetoNames::Meaning& KinetoNames::meaning(SliceId slice)
{
    static const Meaning kNameless;
    const StringId name = m_events.slices.name[slice];
    if (!name)
        return kNameless;
    Meaning& known = m_meanings.grownTo(name);
    if (!known.type)
        known = meaningOf(name);
    return known;
}

void KinetoNames::mergeCountedAnnotations(const std::vector<SliceId>& annotations)
{
    struct Family {
        std::vector<StringId> names;
        std::size_t sliceCount = 0;
    };
    std::size_t markedStepCount = 0;
    Column<StringId, std::uint32_t> sliceCounts;
    for (const SliceId slice : annotations) {
        if (meaning(slice).step)
            ++markedStepCount;
        else if (const StringId name = m_events.slices.name[slice])
            ++sliceCounts.grownTo(name);
    }
    std::map<std::string, Family> families;
    for (const StringId name : sliceCounts.ids()) {
        if (sliceCounts[name] == 0)
            continue;
        Family& family = families[withoutCounts(m_builder[name])];
        family.names.push_back(name);
        family.sliceCount += sliceCounts[name];
    }

    for (const auto& [type, family] : families) {
        // A name with a count of steps never repeats, whereas one with the number of a layer repeats in every step.
        const bool neverRepeats = family.names.size() >= 2 && family.sliceCount == family.names.size();
        const bool fitsSteps =
            markedStepCount > 0 ? family.sliceCount == markedStepCount : family.sliceCount > 2 || soundsLikeStep(type);
        const bool isServing = kindOfServingStep(m_builder[family.names.front()]) != StepKind::Plain;
        if (!isServing && !(neverRepeats && fitsSteps && mayNameStep(type)))
            continue;
        const StringId merged = m_builder.intern(type);
        for (const StringId name : family.names)
            m_meanings[name].type = merged;
    }
}

StackId KinetoNames::callStack(StringId text)
{
    return m_callStacks.get(text, [&] {
        StackId stack;
        const auto innermostFirst = text::split(m_builder[text], ";");
        for (auto name = innermostFirst.rbegin(); name != innermostFirst.rend(); ++name) {
            if (const FrameId frame = m_events.frame(m_builder.intern(text::trimmed(*name))))
                stack = m_builder.stack(stack, frame);
        }
        return stack;
    });
}

DeviceId kinetoCpu(Events& events, LaneId lane)
{
    return events.device(lane, "cpu", DeviceRole::Host);
}

DeviceId kinetoGpu(Events& events, LaneId lane, std::int64_t index)
{
    return events.device(lane, fmt::format("gpu:{}", index), DeviceRole::Execution);
}

} // namespace opscope
