#include "readers/tfprof/graph_devices.h"

#include "base/input_limits.h"

#include <fmt/format.h>

#include <algorithm>

namespace opscope {

using Class = DeviceName::Class;

GraphDevices::GraphDevices(ProfileBuilder& builder, const Clock& clock, RankId rank)
    : m_builder(builder), m_clock(clock), m_rank(rank)
{
}

GraphDevices::Place& GraphDevices::place(const DeviceName& name, const std::vector<DeviceName>& peers)
{
    if (std::max(peers.size(), m_places.size()) > limits::kDevices)
        throw FileError(fmt::format("it has more devices than the limit of {}", limits::kDevices));
    const bool repeats = name.isRepeatedIn(peers);
    Place& place = m_places[{name.text, repeats}];
    if (place.device)
        return place;

    Device device{.rank = m_rank, .role = DeviceRole::Other, .redundant = repeats};
    std::string_view heading = "Other records";
    if (name.kind == Class::Host) {
        place.kind = SliceKind::Cpu;
        device.role = name.accelerator.empty() ? DeviceRole::Host : DeviceRole::Scheduling;
        heading = "Op scheduling threads";
    } else if (name.kind != Class::Other) {
        place.kind = repeats ? SliceKind::Drawn : SliceKind::Accelerator;
        device.role = repeats ? DeviceRole::Other : DeviceRole::Execution;
        heading = "Op execution threads";
    }
    if (!name.accelerator.empty() || device.role == DeviceRole::Execution)
        device.accelerator = acceleratorOf(name, peers);
    device.name = m_builder.intern(fmt::format("{}{}", m_builder.profile().rankName(m_rank), name.text));
    device.title = m_builder.intern(fmt::format("{}: {}", heading, m_builder[device.name]));

    place.name = device.name;
    place.device = m_builder.addDevice(device, m_clock);
    place.opLane = m_builder.addLane({.device = place.device, .nests = false});
    place.otherLane =
        m_builder.addLane({.device = place.device, .name = m_builder.intern("transfers"), .nests = false});
    return place;
}

StringId GraphDevices::acceleratorOf(const DeviceName& name, const std::vector<DeviceName>& peers)
{
    // A stream often names no task, and belongs to the GPU of the task that it was recorded with.
    const auto host = std::find_if(peers.begin(), peers.end(), [&](const DeviceName& peer) {
        return peer.kind == Class::Host && !peer.accelerator.empty() && peer.sharesGpuWith(name);
    });
    const DeviceName& owner = name.kind == Class::Host || host == peers.end() ? name : *host;
    const std::string gpu = owner.accelerator.empty() ? "gpu" : owner.accelerator;
    const std::string fullName = fmt::format("{}/{}/{}", m_builder.profile().rankName(m_rank), owner.task, gpu);
    return m_builder.intern(shortDeviceName(fullName));
}

CounterId GraphDevices::memoryOf(Place& place)
{
    if (!place.memory) {
        place.memory = m_builder.addCounter({.device = place.device,
                                             .name = m_builder.intern("Bytes in use"),
                                             .isBytes = true,
                                             .restartsEachStep = true});
    }
    return place.memory;
}

bool GraphDevices::lacksStreams(const std::vector<DeviceName>& devices)
{
    const auto any = [&](auto test) { return std::any_of(devices.begin(), devices.end(), test); };
    return any([](const DeviceName& name) { return name.accelerator.starts_with("gpu"); }) &&
           !any([](const DeviceName& name) {
               return name.kind == Class::AllStreams || name.kind == Class::NumberedStream;
           });
}

void noteMissingStreams(ProfileBuilder& builder)
{
    builder.provenance().lacksAcceleratorStreams = true;
    builder.notes().add("a GPU was used but its streams were not recorded, so accelerator time is missing; TensorFlow "
                        "needs libcupti on its library path to record them");
}

} // namespace opscope
