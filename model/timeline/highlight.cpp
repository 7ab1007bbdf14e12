#include "timeline/highlight.h"
#include "profile/intervals.h"
#include "schedule/critical_path.h"

#include <algorithm>

namespace opscope {

Highlight highlightWhere(const Timeline& timeline, const Progress& progress, const std::function<bool(SliceId)>& test)
{
    const Slices& slices = timeline.profile().slices;
    Highlight highlight{{}, Column<SliceRowId, SliceRow>(timeline.rows.size())};
    for (const SliceId slice : slices.ids()) {
        progress.check();
        if (!test(slice))
            continue;
        highlight.slices.push_back(slice);
        if (const SliceRowId row = timeline.rowOf[slice])
            highlight.rows[row].slices.push_back(slice);
    }
    for (SliceRow& row : highlight.rows)
        row.buildLevels(slices);
    Column<RankId, Intervals> times(timeline.activityOfRank.size());
    for (const SliceId slice : times.empty() ? std::span<const SliceId>() : highlight.slices)
        times[timeline.profile().rankOf(slice)].push_back({slices.start[slice], slices.end(slice)});
    for (Intervals& ofRank : times)
        highlight.timeOfRank.emplace_back(std::move(ofRank));
    std::stable_sort(highlight.slices.begin(), highlight.slices.end(),
                     [&](SliceId a, SliceId b) { return slices.start[a] < slices.start[b]; });
    return highlight;
}

Highlight highlightCriticalPath(const Timeline& timeline, const Progress& progress)
{
    const Slices& slices = timeline.profile().slices;
    Column<SliceId, bool> isMostlyOnPath(slices.size());
    Column<SliceId, Ticks> timeOnPath(slices.size());
    std::vector<std::vector<Highlight::PathPart>> paths;
    for (const std::vector<PathSegment>& ofRank : criticalPathOf(*timeline.index, progress).ranks) {
        std::vector<Highlight::PathPart>& parts = paths.emplace_back();
        for (const PathSegment& segment : ofRank) {
            const Owner& owner = segment.owner;
            const SliceId slice =
                owner.frame && (!owner.slice || timeline.rowOf[owner.frame]) ? owner.frame : owner.slice;
            // The delay before a kernel is the kernel's too, but lies outside its slice.
            const Interval time =
                slice ? overlapOf(segment.time, {slices.start[slice], slices.end(slice)}) : Interval();
            if (time.length() == 0)
                continue;
            timeOnPath[slice] += time.length();
            isMostlyOnPath[slice] = isMostlyOnPath[slice] || timeOnPath[slice] > slices.duration[slice] / 2;
            parts.push_back({time, slice});
        }
        // The ranks' paths share slices, whose time must not add up from one path to the next.
        for (const Highlight::PathPart& part : parts)
            timeOnPath[part.slice] = 0;
    }
    Highlight highlight =
        highlightWhere(timeline, progress, [&](SliceId slice) { return static_cast<bool>(isMostlyOnPath[slice]); });
    highlight.paths = std::move(paths);
    return highlight;
}

} // namespace opscope
