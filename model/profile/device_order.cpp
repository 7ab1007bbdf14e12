#include "profile/device_order.h"

#include "base/text.h"

#include <algorithm>

namespace opscope {
namespace {

/// The bands of one rank, from the top of the timeline down.
enum class Band : std::uint8_t { Host, Accelerator, CrowdedHost, Other };

Band bandOf(const Device& device, int laneCount)
{
    constexpr int kMostLanesAboveAccelerators = 8;
    if (device.accelerator)
        return Band::Accelerator;
    if (device.role == DeviceRole::Other)
        return Band::Other;
    return laneCount > kMostLanesAboveAccelerators ? Band::CrowdedHost : Band::Host;
}

} // namespace

std::vector<DeviceId> devicesInOrder(const Profile& profile)
{
    Column<DeviceId, int> laneCounts(profile.devices.size());
    for (const Lane& lane : profile.lanes) {
        if (!lane.slices.empty())
            ++laneCounts[lane.device];
    }

    const auto isAbove = [&](DeviceId firstId, DeviceId secondId) {
        const Device& first = profile.devices[firstId];
        const Device& second = profile.devices[secondId];
        if (profile.ranks[first.rank].name != profile.ranks[second.rank].name)
            return text::naturalLess(profile.rankName(first.rank), profile.rankName(second.rank));
        const Band firstBand = bandOf(first, laneCounts[firstId]);
        const Band secondBand = bandOf(second, laneCounts[secondId]);
        if (firstBand != secondBand)
            return firstBand < secondBand;
        if (first.accelerator != second.accelerator)
            return text::naturalLess(profile.strings[first.accelerator], profile.strings[second.accelerator]);
        return first.role < second.role;
    };

    std::vector<DeviceId> order;
    for (const DeviceId device : profile.devices.ids())
        order.push_back(device);
    std::stable_sort(order.begin(), order.end(), isAbove);
    return order;
}

} // namespace opscope
