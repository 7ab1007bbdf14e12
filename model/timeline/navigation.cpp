#include "timeline/navigation.h"

#include <algorithm>

namespace opscope {

RunId besideInRow(const Timeline& timeline, RunId run, Direction direction)
{
    return timeline.rows[timeline.rowOf[run]].neighbour(run, static_cast<int>(direction));
}

RunId inNextRow(const Timeline& timeline, RunId run, Direction direction)
{
    const Runs& runs = timeline.profile().runs;
    const SliceRowId row(timeline.rowOf[run].index + static_cast<std::uint32_t>(direction));
    if (row.index >= timeline.rows.size())
        return {};
    return timeline.rows[row].nearest(runs,
                                      runs.start[run] + (direction == Direction::Back ? runs.duration[run] / 2 : 0),
                                      std::numeric_limits<Ticks>::max() - 1);
}

RunId alongArrow(const Timeline& timeline, RunId run, Direction direction)
{
    const Runs& runs = timeline.profile().runs;
    const bool back = direction == Direction::Back;
    RunId best;
    for (const Flow& flow : back ? timeline.index->flows().into(run) : timeline.index->flows().outOf(run)) {
        const RunId other = back ? flow.from : flow.to;
        if (timeline.shows(flow) &&
            (!best || (back ? runs.end(other) > runs.end(best) : runs.start[other] < runs.start[best])))
            best = other;
    }
    return best;
}

RunId longestRunOf(const Timeline& timeline, OpId op)
{
    const auto standing = [&](RunId run) {
        return std::pair(static_cast<bool>(timeline.rowOf[run]), timeline.profile().runs.duration[run]);
    };
    const auto candidates = op ? timeline.index->runsByOp()[op] : std::span<const RunId>();
    return candidates.empty() ? RunId() : std::ranges::max(candidates, {}, standing);
}

TrackId peakTrack(const Timeline& timeline, CounterId preferred)
{
    const auto standing = [&](TrackId id) {
        const Track& track = timeline.tracks[id];
        return std::tuple(track.counter == preferred, !timeline.profile().counters[track.counter].allocations.empty(),
                          track.plot->peak().value);
    };
    TrackId best;
    for (const TrackId id : timeline.tracks.ids()) {
        if (timeline.tracks[id].counter && (!best || standing(id) > standing(best)))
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
    const std::ptrdiff_t offset = direction == Direction::Back ? std::ssize(matches) - 1 : isOnMatch ? 1 : 0;
    return matches[static_cast<std::size_t>(place - matches.begin() + offset) % matches.size()];
}

} // namespace opscope
