#include "timeline/navigation.h"

#include "profile/flow_index.h"

#include <algorithm>

namespace opscope {

RunId besideInRow(const Timeline& timeline, RunId run, Direction direction)
{
    return timeline.rows[timeline.rowOf[run]].neighbour(run, static_cast<int>(direction));
}

RunId inNextRow(const Timeline& timeline, RunId run, SliceRowId row, Direction direction)
{
    const Runs& runs = timeline.profile().runs;
    if (!row)
        return {};
    // The row above is searched at the slice's middle, which finds its parent, and the row below at its start.
    const Ticks time = direction == Direction::Back ? runs.start[run] + runs.duration[run] / 2 : runs.start[run];
    constexpr Ticks kAnyDistance = std::numeric_limits<Ticks>::max() - 1;
    return timeline.rows[row].nearest(runs, time, kAnyDistance);
}

RunId alongArrow(const Timeline& timeline, RunId run, Direction direction)
{
    const Runs& runs = timeline.profile().runs;
    RunId best;
    if (direction == Direction::Back) {
        for (const Flow& flow : flowsOf(*timeline.index).into(run)) {
            const bool endsLater = !best || runs.end(flow.from) > runs.end(best);
            if (timeline.shows(flow) && endsLater)
                best = flow.from;
        }
        return best;
    }
    for (const Flow& flow : flowsOf(*timeline.index).outOf(run)) {
        const bool startsEarlier = !best || runs.start[flow.to] < runs.start[best];
        if (timeline.shows(flow) && startsEarlier)
            best = flow.to;
    }
    return best;
}

RunId longestRunOf(const Timeline& timeline, OpId op)
{
    return op ? longestOf(timeline, runsByOpOf(*timeline.index)[op]) : RunId();
}

RunId longestOf(const Timeline& timeline, std::span<const RunId> candidates)
{
    if (candidates.empty())
        return {};
    const auto priority = [&](RunId run) {
        const bool isShown = static_cast<bool>(timeline.rowOf[run]);
        return std::pair(isShown, timeline.profile().runs.duration[run]);
    };
    return std::ranges::max(candidates, {}, priority);
}

TrackId peakTrack(const Timeline& timeline, CounterId preferred)
{
    const auto priority = [&](TrackId id) {
        const Track& track = timeline.tracks[id];
        const bool isPreferred = track.counter == preferred;
        const bool hasAllocations = !timeline.profile().counters[track.counter].allocations.empty();
        return std::tuple(isPreferred, hasAllocations, track.plot->peak().value);
    };
    TrackId best;
    for (const TrackId id : timeline.tracks.ids()) {
        if (!timeline.tracks[id].counter)
            continue;
        if (!best || priority(id) > priority(best))
            best = id;
    }
    return best;
}

RunId nextMatch(const Runs& runs, const std::vector<RunId>& matches, RunId current, Ticks time, Direction direction)
{
    if (matches.empty())
        return {};
    auto place = std::find(matches.begin(), matches.end(), current);
    const bool isOnMatch = place != matches.end();
    if (!isOnMatch)
        place = std::partition_point(matches.begin(), matches.end(), [&](RunId run) { return runs.start[run] < time; });
    // The search wraps round at either end.
    auto position = static_cast<std::size_t>(place - matches.begin());
    if (direction == Direction::Back)
        position += matches.size() - 1;
    else if (isOnMatch)
        ++position;
    return matches[position % matches.size()];
}

} // namespace opscope
