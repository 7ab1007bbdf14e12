#include "readers/pytorch/kineto_details.h"

#include "base/text.h"
#include "readers/pytorch/kineto_keys.h"
#include "readers/trace/launch_configs.h"

#include <absl/strings/numbers.h>

#include <cmath>

namespace opscope {
namespace {

using namespace kineto;
const TextKey kInputTypes{"Input type"};
const TextKey kConcreteInputs{"Concrete Inputs"};
const TextKey kInputStrides{"Input Strides"};
/// Inductor may state what it has counted for a Triton kernel.
const TextKey kKernelFlops{"kernel_flop"};
const TextKey kKernelGigabytes{"kernel_num_gb"};

const TextKey kCollectiveName{"Collective name"};
const TextKey kGroupName{"Process Group Name"};
const TextKey kGroupMembers{"Process Group Ranks"};
const NumberKey kSequence{"Seq"};
const TextKey kElementType{"dtype"};
const NumberKey kGroupSize{"Group size"};
const NumberKey kInputElements{"In msg nelems"};
const NumberKey kOutputElements{"Out msg nelems"};
const NumberKey kDestination{"Dst Rank"};
const NumberKey kSource{"Src Rank"};

/// Parses a name such as `Memcpy HtoD (Pageable -> Device)` or `Memset (Device)`. Returns none for any other name.
std::optional<Copy> copyNamed(std::string_view name)
{
    using Direction = Copy::Direction;
    if (name.starts_with("Memset"))
        return Copy{.direction = Direction::Fill};
    if (!name.starts_with("Memcpy"))
        return std::nullopt;

    Copy copy{.isPageable = text::contains(name, "Pageable"), .isToPeer = text::contains(name, "PtoP")};
    if (text::contains(name, "HtoD"))
        copy.direction = Direction::HostToDevice;
    else if (text::contains(name, "DtoH"))
        copy.direction = Direction::DeviceToHost;
    else if (text::contains(name, "DtoD") || copy.isToPeer)
        copy.direction = Direction::DeviceToDevice;
    else if (text::contains(name, "HtoH"))
        copy.direction = Direction::HostToHost;
    return copy;
}

} // namespace

void KinetoDetails::findAlikeSlices(const SliceRelations& relations)
{
    // These lists name each argument that `ofHostOp` and `ofDeviceEvent` read, apart from those of a collective.
    constexpr std::size_t kArgumentCount = 6;
    using Arguments = std::array<KeyId, kArgumentCount>;
    const Arguments ofHost{kInputDims.id,    kInputTypes.id,  kConcreteInputs.id,
                           kInputStrides.id, kKernelFlops.id, kKernelGigabytes.id};
    const Arguments ofDevice{kGrid.id, kBlock.id, kRegisters.id, kSharedMemory.id, kCopiedBytes.id, kNoKey};
    // A key has the values of the arguments, which of them there are, and what else the details depend on.
    using Key = std::array<std::int64_t, kArgumentCount + 2>;
    m_alike.group([&](SliceId slice) -> std::optional<Key> {
        const bool isOnDevice = relations.roles[slice] == SliceRole::StreamWork;
        if (!isOnDevice && !relations.mayBeParent(slice))
            return std::nullopt;
        const Arguments& wanted = isOnDevice ? ofDevice : ofHost;
        Key key{};
        std::int64_t& present = key[kArgumentCount];
        bool standsAlone = false;
        m_events.facts.forEach(m_events.factsOf(slice), [&](KeyId argument, std::int64_t value) {
            // A collective has its own number, and each negative size is counted in a note.
            standsAlone = standsAlone || argument == kCollectiveName.id || (argument == kCopiedBytes.id && value < 0);
            for (std::size_t position = 0; position < kArgumentCount; ++position) {
                if (wanted[position] == argument) {
                    key[position] = value;
                    present |= 1 << position;
                }
            }
        });
        if (!isOnDevice && !standsAlone && present == 0)
            return std::nullopt;
        // A slice on a device is told apart by its name too, which says the direction of a copy.
        if (standsAlone)
            key.back() = -1 - std::int64_t{slice.index};
        else if (isOnDevice)
            key.back() = 1 + std::int64_t{m_events.slices.name[slice].index};
        return key;
    });
}

void KinetoDetails::describeSlices(const SliceRelations& relations)
{
    m_alike.setDetails(m_builder, [&](SliceId slice) {
        return relations.roles[slice] == SliceRole::StreamWork ? ofDeviceEvent(slice) : ofHostOp(slice);
    });
}

LaunchConfigId KinetoDetails::launchConfigOf(SliceId slice)
{
    const auto dimensionsOf = [&](const TextKey& key) {
        const StringId written = m_events.textId(slice, key);
        return m_dimensions.get(written, [&] { return parseDimensions(m_builder[written]); });
    };
    const auto grid = dimensionsOf(kGrid);
    const auto block = dimensionsOf(kBlock);
    if (!grid || !block)
        return {};
    return addLaunchConfig(m_builder, {.grid = *grid,
                                       .block = *block,
                                       .registersPerThread = m_events.number(slice, kRegisters),
                                       .sharedMemoryBytes = m_events.number(slice, kSharedMemory)});
}

CopyId KinetoDetails::copyOf(SliceId slice)
{
    std::optional<Copy> copy =
        m_copiesByName.get(m_events.slices.name[slice], [&] { return copyNamed(m_events.name(slice)); });
    if (!copy)
        return {};
    copy->bytes = m_events.size(slice, kCopiedBytes);
    return m_builder.copy(*copy);
}

CollectiveId KinetoDetails::collectiveOf(SliceId slice)
{
    const StringId name = m_events.textId(slice, kCollectiveName);
    if (!name)
        return {};
    const auto count = [&](const NumberKey& key) {
        return std::max<std::int64_t>(m_events.number(slice, key).value_or(0), 0);
    };
    return m_builder.collective({.name = name,
                                 .group = m_events.textId(slice, kGroupName),
                                 .elementType = m_events.textId(slice, kElementType),
                                 .members = m_events.textId(slice, kGroupMembers),
                                 .sequence = m_events.number(slice, kSequence),
                                 .groupSize = count(kGroupSize),
                                 .inputElements = count(kInputElements),
                                 .outputElements = count(kOutputElements),
                                 .destination = m_events.number(slice, kDestination),
                                 .source = m_events.number(slice, kSource)});
}

StatedCostId KinetoDetails::statedCostOf(SliceId slice)
{
    constexpr double kBytesPerGb = 1e9;
    constexpr double kLargestAmount = 1e18;
    const auto amount = [&](const TextKey& key, double unit) -> std::int64_t {
        const StringId written = m_events.textId(slice, key);
        double number = 0;
        const bool isStated = written && absl::SimpleAtod(std::string(m_builder[written]), &number) && number > 0;
        return isStated && number * unit < kLargestAmount ? std::llround(number * unit) : 0;
    };
    const StatedCost cost{amount(kKernelFlops, 1), amount(kKernelGigabytes, kBytesPerGb)};
    return cost.flops > 0 || cost.bytes > 0 ? m_builder.statedCost(cost) : StatedCostId();
}

SliceDetails KinetoDetails::ofHostOp(SliceId slice)
{
    const SignatureId signature = m_signatures.ofPyTorch({.dims = m_events.textId(slice, kInputDims),
                                                          .types = m_events.textId(slice, kInputTypes),
                                                          .values = m_events.textId(slice, kConcreteInputs),
                                                          .strides = m_events.textId(slice, kInputStrides)});
    return {.signature = signature, .collective = collectiveOf(slice), .statedCost = statedCostOf(slice)};
}

void KinetoDetails::convertGridsToBlocks(const SliceRelations& relations)
{
    const Profile& profile = m_builder.profile();
    Memo<StringId, bool> takesThreads;
    for (const SliceRelations::Correlation& work : relations.launchedWork) {
        const SliceId launch = profile.slices.launcher[work.slice];
        const auto isGivenThreads = [&] {
            const std::string_view call = m_events.name(launch);
            return call.starts_with("hipExtModuleLaunchKernel") || call.starts_with("hipHccModuleLaunchKernel");
        };
        if (!launch || !takesThreads.get(profile.slices.name[launch], isGivenThreads))
            continue;
        SliceDetails details = profile.detailsOf(work.slice);
        if (!details.launchConfig)
            continue;
        LaunchConfig config = profile.launchConfigs[details.launchConfig];
        config.grid = gridInBlocks(config.grid, config.block);
        details.launchConfig = m_builder.launchConfig(config);
        m_builder.setDetails(work.slice, details);
    }
}

SliceDetails KinetoDetails::ofDeviceEvent(SliceId slice)
{
    return {.launchConfig = launchConfigOf(slice), .copy = copyOf(slice), .collective = collectiveOf(slice)};
}

} // namespace opscope
