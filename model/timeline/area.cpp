#include "timeline/area.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

namespace opscope {
namespace {

struct Sum {
    std::int64_t count = 0;
    Wide total = 0;
    Wide self = 0;
    Ticks longestTicks = 0;
    SliceId longest;
};

/// Returns the slices of a row that share some time with `time`, or that have no length and lie in it.
std::span<const SliceId> slicesIn(const Slices& slices, const SliceRow& row, Interval time)
{
    const auto first = std::ranges::partition_point(
        row.slices, [&](SliceId slice) { return slices.end(slice) <= time.start && slices.start[slice] < time.start; });
    const auto last =
        std::partition_point(first, row.slices.end(), [&](SliceId slice) { return slices.start[slice] < time.end; });
    return {first, last};
}

Ticks timeInside(const Slices& slices, SliceId slice, Interval time)
{
    return overlapOf({slices.start[slice], slices.end(slice)}, time).length();
}

} // namespace

AreaContent contentOf(const Timeline& timeline, const Area& area, const Progress& progress)
{
    const Profile& profile = timeline.profile();
    const Slices& slices = profile.slices;
    AreaContent content;
    // The key is a name and whether it is on a device. An annotation has a copy on the streams, which must not be
    // added to the host's.
    using Key = std::pair<StringId, bool>;
    absl::flat_hash_map<Key, Sum> sums;
    for (const TrackId id : area.tracks) {
        const Track& track = timeline.tracks[id];
        const bool isOnDevice = profile.devices[track.device].role == DeviceRole::Execution;
        for (const SliceRowId row : track.rows) {
            const SliceRowId below(row.index + 1);
            const bool hasChildren = profile.lanes[track.lane].nests && below.index < track.rows.last;
            for (const SliceId slice : slicesIn(slices, timeline.rows[row], area.time)) {
                progress.check();
                const Interval inside = overlapOf({slices.start[slice], slices.end(slice)}, area.time);
                const StringId name =
                    slices.name[slice] || !slices.op[slice] ? slices.name[slice] : profile.ops[slices.op[slice]].type;
                Sum& sum = sums[{name, isOnDevice}];
                ++sum.count;
                ++content.sliceCount;
                sum.total += inside.length();
                sum.self += inside.length();
                for (const SliceId child :
                     hasChildren ? slicesIn(slices, timeline.rows[below], inside) : std::span<const SliceId>())
                    sum.self -= timeInside(slices, child, inside);
                if (!sum.longest || inside.length() > sum.longestTicks) {
                    sum.longest = slice;
                    sum.longestTicks = inside.length();
                }
            }
        }
    }

    std::vector<std::pair<Key, Sum>> ranked(sums.begin(), sums.end());
    std::ranges::sort(ranked, std::greater(),
                      [](const auto& each) { return std::pair(each.second.self, each.second.longest.index); });
    content.nameCount = std::ssize(ranked);
    ranked.resize(std::min(ranked.size(), AreaContent::kMostRows));
    const auto micros = [&](Wide ticks) {
        return static_cast<double>(ticks) / static_cast<double>(profile.ticksPerMicro);
    };
    for (const auto& [key, sum] : ranked)
        content.rows.push_back({std::string(profile.strings[key.first]) +
                                    (key.second && sums.contains(Key(key.first, false)) ? " (on the device)" : ""),
                                sum.count, micros(sum.total), micros(sum.self), micros(sum.longestTicks), sum.longest});
    return content;
}

} // namespace opscope
