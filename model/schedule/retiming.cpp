#include "schedule/retiming.h"

#include "profile/counter_times.h"
#include "profile/self_time.h"

#include <cmath>

namespace opscope {
namespace {

/// Maps the recorded times of one thread or stream to those of a replay, and keeps their order.
class TimeMap {
public:
    TimeMap() = default;
    TimeMap(const DependencyGraph& graph, const Resource& resource, const Replay& replay)
    {
        for (const PieceId piece : resource.pieces) {
            for (const Ticks time : {graph.pieces[piece].time.start, graph.pieces[piece].time.end}) {
                if (!m_points.empty() && time <= m_points.back().recorded)
                    continue;
                const Ticks replayed = time + std::llround(replay.shiftOf({piece, time}));
                // Two moments stay apart, or slices that follow each other would seem to begin together.
                m_points.push_back({time, std::max(replayed, m_points.empty() ? 0 : m_points.back().replayed + 1)});
            }
        }
    }

    Ticks operator()(Ticks time) const
    {
        if (m_points.empty())
            return time;
        const auto next = std::ranges::upper_bound(m_points, time, {}, &Moment::recorded);
        if (next == m_points.begin())
            return std::max<Ticks>(next->replayed - (next->recorded - time), 0);
        const Moment& previous = *std::prev(next);
        if (next == m_points.end())
            return previous.replayed + (time - previous.recorded);
        return previous.replayed +
               static_cast<Ticks>(Wide{time - previous.recorded} * (next->replayed - previous.replayed) /
                                  (next->recorded - previous.recorded));
    }

private:
    struct Moment {
        Ticks recorded = 0;
        Ticks replayed = 0;
    };

    std::vector<Moment> m_points;
};

/// Holds a map for each lane. What takes no part in the replay moves with the main thread of its rank.
class TimeMaps {
public:
    TimeMaps(const Profile& profile, const DependencyGraph& graph, const Replay& replay)
        : m_profile(profile), m_graph(graph), m_resourceOfLane(profile.lanes.size())
    {
        for (const ResourceId id : graph.resources.ids()) {
            const Resource& resource = graph.resources[id];
            m_maps.emplace_back(graph, resource, replay);
            if (resource.kind != Resource::Kind::BackgroundThread && !resource.pieces.empty())
                m_resourceOfLane[resource.lane] = id;
        }
    }

    const TimeMap& ofHost(DeviceId device) const
    {
        const ResourceId main = device ? m_graph.ranks[m_profile.devices[device].rank].mainThread : ResourceId();
        return main ? m_maps[main] : m_unchanged;
    }

    const TimeMap& of(LaneId lane) const
    {
        return m_resourceOfLane[lane] ? m_maps[m_resourceOfLane[lane]] : ofHost(m_profile.lanes[lane].device);
    }

private:
    const Profile& m_profile;
    const DependencyGraph& m_graph;
    Column<ResourceId, TimeMap> m_maps;
    Column<LaneId, ResourceId> m_resourceOfLane;
    TimeMap m_unchanged;
};

void retimeLane(Slices& slices, IdRange<SliceId> range, const TimeMap& map)
{
    bool hasHostOps = false;
    for (const SliceId slice : range) {
        const Interval time{map(slices.start[slice]), map(slices.end(slice))};
        slices.start.edit()[slice] = time.start;
        // A kernel takes as long as it did. Only a collective holds a wait, which may have changed.
        if (slices.kind[slice] == SliceKind::Accelerator && slices.work[slice] != WorkKind::Collective)
            continue;
        if (slices.kind[slice] == SliceKind::Accelerator)
            slices.self.edit()[slice] = std::max<Ticks>(slices.self[slice] + time.length() - slices.duration[slice], 0);
        slices.duration.edit()[slice] = time.length();
        hasHostOps = hasHostOps || slices.kind[slice] == SliceKind::Cpu;
    }
    if (!hasHostOps)
        return;
    for (const SliceId slice : range)
        slices.self.edit()[slice] = 0;
    sweepSelfTime(slices, range, 0, std::numeric_limits<Ticks>::max(),
                  [&](SliceId slice, Ticks ticks) { slices.self.edit()[slice] += ticks; });
}

} // namespace

Profile retimed(const ProfileIndex& index, const Replay& replay, const Progress& progress)
{
    const TimeMaps maps(index.profile(), dependenciesOf(index, progress), replay);
    Profile profile = index.profile();
    const auto unshareEach = [](auto&... tables) { (tables.unshare(), ...); };
    unshareEach(profile.slices.start, profile.slices.duration, profile.slices.self, profile.instants, profile.counters);
    for (const LaneId lane : profile.lanes.ids()) {
        progress.check();
        retimeLane(profile.slices, profile.lanes[lane].slices, maps.of(lane));
    }
    for (InstantEvent& instant : profile.instants.edit())
        instant.time = maps.of(instant.lane)(instant.time);
    // The host allocates an accelerator's memory too.
    for (Counter& counter : profile.counters.edit())
        moveTimes(counter, maps.ofHost(counter.device));
    for (OpRecord& record : profile.opRecords)
        record.time = maps.ofHost(record.device)(record.time);
    profile.end = 0;
    for (std::vector<RankStep>& steps : profile.steps.byRank)
        steps.clear();
    return profile;
}

} // namespace opscope
