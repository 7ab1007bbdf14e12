#include "profile/device_order.h"

#include "base/text.h"

#include <algorithm>

namespace opscope {

std::vector<DeviceId> devicesInOrder(const Profile& profile)
{
    std::vector<DeviceId> order;
    for (const DeviceId device : profile.devices.ids())
        order.push_back(device);
    constexpr int kMostLanesAbove = 8;
    Column<DeviceId, int> laneCounts(profile.devices.size());
    for (const Lane& lane : profile.lanes)
        laneCounts[lane.device] += lane.runs.empty() ? 0 : 1;
    std::stable_sort(order.begin(), order.end(), [&](DeviceId first, DeviceId second) {
        const Device& a = profile.devices[first];
        const Device& b = profile.devices[second];
        const auto standing = [&](DeviceId id) {
            const Device& device = profile.devices[id];
            return device.accelerator                 ? 1
                   : device.role == DeviceRole::Other ? 3
                   : laneCounts[id] > kMostLanesAbove ? 2
                                                      : 0;
        };
        if (a.rank != b.rank)
            return text::naturalLess(profile.strings[a.rank], profile.strings[b.rank]);
        if (standing(first) != standing(second))
            return standing(first) < standing(second);
        if (a.accelerator != b.accelerator)
            return text::naturalLess(profile.strings[a.accelerator], profile.strings[b.accelerator]);
        return a.role < b.role;
    });
    return order;
}

} // namespace opscope
