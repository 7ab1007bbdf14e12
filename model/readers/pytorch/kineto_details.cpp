#include "readers/pytorch/kineto_details.h"

#include "base/text.h"
#include "readers/pytorch/kineto_keys.h"
#include "readers/trace/launch_configs.h"

namespace opscope {
namespace {

using namespace kineto;
const TextKey kInputTypes{"Input type"};
const TextKey kConcreteInputs{"Concrete Inputs"};

const TextKey kCollectiveName{"Collective name"};
const TextKey kGroupName{"Process Group Name"};
const TextKey kGroupMembers{"Process Group Ranks"};
const NumberKey kSequence{"Seq"};
const TextKey kElementType{"dtype"};
const NumberKey kGroupSize{"Group size"};
const NumberKey kInputElements{"In msg nelems"};
const NumberKey kOutputElements{"Out msg nelems"};

/// From a name such as `Memcpy HtoD (Pageable -> Device)` or `Memset (Device)`; none for any other.
std::optional<Copy> copyNamed(std::string_view name)
{
    using Direction = Copy::Direction;
    if (name.starts_with("Memset"))
        return Copy{.direction = Direction::Fill};
    if (!name.starts_with("Memcpy"))
        return std::nullopt;

    Copy copy{.isPageable = text::contains(name, "Pageable")};
    if (text::contains(name, "HtoD"))
        copy.direction = Direction::HostToDevice;
    else if (text::contains(name, "DtoH"))
        copy.direction = Direction::DeviceToHost;
    else if (text::contains(name, "DtoD") || text::contains(name, "PtoP"))
        copy.direction = Direction::DeviceToDevice;
    else if (text::contains(name, "HtoH"))
        copy.direction = Direction::HostToHost;
    return copy;
}

} // namespace

LaunchConfigId KinetoDetails::launchConfigOf(RunId run)
{
    const auto dimensionsOf = [&](const TextKey& key) {
        const StringId written = m_events.textId(run, key);
        return m_dimensions.get(written, [&] { return parseDimensions(m_builder[written]); });
    };
    const auto grid = dimensionsOf(kGrid);
    const auto block = dimensionsOf(kBlock);
    if (!grid || !block)
        return {};
    return addLaunchConfig(m_builder, {.grid = *grid,
                                       .block = *block,
                                       .registersPerThread = m_events.number(run, kRegisters),
                                       .sharedMemoryBytes = m_events.number(run, kSharedMemory)});
}

CopyId KinetoDetails::copyOf(RunId run)
{
    std::optional<Copy> copy =
        m_copiesByName.get(m_events.runs.name[run], [&] { return copyNamed(m_events.name(run)); });
    if (!copy)
        return {};
    copy->bytes = m_events.size(run, kCopiedBytes);
    return m_builder.copy(*copy);
}

CollectiveId KinetoDetails::collectiveOf(RunId run)
{
    const StringId name = m_events.textId(run, kCollectiveName);
    if (!name)
        return {};
    const auto count = [&](const NumberKey& key) {
        return std::max<std::int64_t>(m_events.number(run, key).value_or(0), 0);
    };
    return m_builder.collective({.name = name,
                                 .group = m_events.textId(run, kGroupName),
                                 .elementType = m_events.textId(run, kElementType),
                                 .members = m_events.textId(run, kGroupMembers),
                                 .sequence = m_events.number(run, kSequence),
                                 .groupSize = count(kGroupSize),
                                 .inputElements = count(kInputElements),
                                 .outputElements = count(kOutputElements)});
}

RunDetails KinetoDetails::ofHostOp(RunId run)
{
    const SignatureId signature = m_signatures.ofPyTorch(
        m_events.textId(run, kInputDims), m_events.textId(run, kInputTypes), m_events.textId(run, kConcreteInputs));
    return {.signature = signature, .collective = collectiveOf(run)};
}

RunDetails KinetoDetails::ofDeviceEvent(RunId run)
{
    return {.launchConfig = launchConfigOf(run), .copy = copyOf(run), .collective = collectiveOf(run)};
}

} // namespace opscope
