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
    RunId longest;
};

/// The slices of a row that share some time with `time`, or have no length and lie in it.
std::span<const RunId> slicesIn(const Runs& runs, const SliceRow& row, Interval time)
{
    const auto first = std::ranges::partition_point(
        row.runs, [&](RunId run) { return runs.end(run) <= time.start && runs.start[run] < time.start; });
    const auto last =
        std::partition_point(first, row.runs.end(), [&](RunId run) { return runs.start[run] < time.end; });
    return {first, last};
}

Ticks timeInside(const Runs& runs, RunId run, Interval time)
{
    return overlapOf({runs.start[run], runs.end(run)}, time).length();
}

} // namespace

AreaContent contentOf(const Timeline& timeline, const Area& area, const Progress& progress)
{
    const Profile& profile = timeline.profile();
    const Runs& runs = profile.runs;
    AreaContent content;
    // An annotation has a copy on the streams, which must not be added to the host's.
    using Key = std::pair<StringId, bool>;
    absl::flat_hash_map<Key, Sum> sums;
    for (const TrackId id : area.tracks) {
        const Track& track = timeline.tracks[id];
        const bool isOnDevice = profile.devices[track.device].role == DeviceRole::Execution;
        for (const SliceRowId row : track.rows) {
            const SliceRowId below(row.index + 1);
            const bool hasChildren = profile.lanes[track.lane].nests && below.index < track.rows.last;
            for (const RunId run : slicesIn(runs, timeline.rows[row], area.time)) {
                progress.check();
                const Interval inside = overlapOf({runs.start[run], runs.end(run)}, area.time);
                const StringId name = runs.name[run] || !runs.op[run] ? runs.name[run] : profile.ops[runs.op[run]].type;
                Sum& sum = sums[{name, isOnDevice}];
                ++sum.count;
                ++content.sliceCount;
                sum.total += inside.length();
                sum.self += inside.length();
                for (const RunId child :
                     hasChildren ? slicesIn(runs, timeline.rows[below], inside) : std::span<const RunId>())
                    sum.self -= timeInside(runs, child, inside);
                if (!sum.longest || inside.length() > sum.longestTicks) {
                    sum.longest = run;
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
