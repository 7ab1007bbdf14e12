#include "timeline/navigation.h"

#include "profile/flow_index.h"

#include <algorithm>

namespace opscope {

SliceId besideInRow(const Timeline& timeline, SliceId slice, Direction direction)
{
    return timeline.rows[timeline.rowOf[slice]].neighbour(slice, static_cast<int>(direction));
}

SliceId inNextRow(const Timeline& timeline, SliceId slice, SliceRowId row, Direction direction)
{
    const Slices& slices = timeline.profile().slices;
    if (!row)
        return {};
    // The row above is searched at the slice's middle, which finds its parent, and the row below at its start.
    const Ticks time =
        direction == Direction::Back ? slices.start[slice] + slices.duration[slice] / 2 : slices.start[slice];
    constexpr Ticks kAnyDistance = std::numeric_limits<Ticks>::max() - 1;
    return timeline.rows[row].nearest(slices, time, kAnyDistance);
}

SliceId alongArrow(const Timeline& timeline, SliceId slice, Direction direction)
{
    const Slices& slices = timeline.profile().slices;
    SliceId best;
    if (direction == Direction::Back) {
        for (const Flow& flow : flowsOf(*timeline.index).into(slice)) {
            const bool endsLater = !best || slices.end(flow.from) > slices.end(best);
            if (timeline.shows(flow) && endsLater)
                best = flow.from;
        }
        return best;
    }
    for (const Flow& flow : flowsOf(*timeline.index).outOf(slice)) {
        const bool startsEarlier = !best || slices.start[flow.to] < slices.start[best];
        if (timeline.shows(flow) && startsEarlier)
            best = flow.to;
    }
    return best;
}

SliceId longestSliceOf(const Timeline& timeline, OpId op)
{
    return op ? longestOf(timeline, slicesByOpOf(*timeline.index)[op]) : SliceId();
}

SliceId longestOf(const Timeline& timeline, std::span<const SliceId> candidates)
{
    if (candidates.empty())
        return {};
    const auto priority = [&](SliceId slice) {
        const bool isShown = static_cast<bool>(timeline.rowOf[slice]);
        return std::pair(isShown, timeline.profile().slices.duration[slice]);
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

SliceId nextMatch(const Slices& slices, const std::vector<SliceId>& matches, SliceId current, Ticks time,
                  Direction direction)
{
    if (matches.empty())
        return {};
    auto place = std::find(matches.begin(), matches.end(), current);
    const bool isOnMatch = place != matches.end();
    if (!isOnMatch)
        place = std::partition_point(matches.begin(), matches.end(),
                                     [&](SliceId slice) { return slices.start[slice] < time; });
    // The search wraps round at either end.
    auto position = static_cast<std::size_t>(place - matches.begin());
    if (direction == Direction::Back)
        position += matches.size() - 1;
    else if (isOnMatch)
        ++position;
    return matches[position % matches.size()];
}

} // namespace opscope
