#pragma once

#include "timeline/timeline.h"
#include <functional>

namespace opscope {

/// Holds some slices that are drawn over the dimmed rest, and that the user can step through.
struct Highlight {
    /// The slices come from the whole recording, whether they are shown or not, and are sorted by start.
    std::vector<SliceId> slices;
    /// Each row holds the highlighted slices of the timeline's row with the same id.
    Column<SliceRowId, SliceRow> rows;

    /// A folded rank has no rows, so the time of its highlighted slices is here. The column is empty for one rank.
    Column<RankId, IntervalSet> timeOfRank;

    /// Holds a segment of the critical path, and the slice that owns it.
    struct PathPart {
        Interval time;
        SliceId slice;
    };
    /// For the critical path, this holds the parts of the path to each rank's end, in order of time. They may lie on
    /// any rank. It is empty for any other highlight.
    std::vector<std::vector<PathPart>> paths;
};

Highlight highlightWhere(const Timeline& timeline, const Progress& progress, const std::function<bool(SliceId)>& test);
/// Highlights the slices that lie on the critical path for most of their length.
Highlight highlightCriticalPath(const Timeline& timeline, const Progress& progress);

} // namespace opscope
