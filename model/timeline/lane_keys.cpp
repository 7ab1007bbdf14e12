#include "timeline/lane_keys.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

namespace opscope {

LaneKeys::LaneKeys(const Profile& profile)
{
    absl::flat_hash_map<std::string, int> counts;
    const auto numbered = [&](const std::string& name) { return fmt::format("{}\n{}", name, counts[name]++); };
    for (const Device& device : profile.devices)
        devices.push_back(numbered(fmt::format("{}\n{}", profile.strings[device.name], profile.strings[device.title])));
    for (const Lane& lane : profile.lanes)
        lanes.push_back(numbered(fmt::format("{}\nlane {}", devices[lane.device], profile.strings[lane.name])));
    for (const Counter& counter : profile.counters)
        counters.push_back(
            numbered(fmt::format("{}\ncounter {}", devices[counter.device], profile.strings[counter.name])));
}

const LaneKeys& laneKeysOf(const ProfileIndex& index)
{
    return index.cached<LaneKeys>([&] { return LaneKeys(index.profile()); });
}

} // namespace opscope
