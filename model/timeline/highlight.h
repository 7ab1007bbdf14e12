#pragma once

#include "timeline/timeline.h"
#include <functional>

namespace opscope {

/// Some slices, to be drawn over the dimmed rest and stepped through.
struct Highlight {
    /// Over the whole recording, shown or not, by start.
    std::vector<SliceId> slices;
    /// Parallel to the timeline's.
    Column<SliceRowId, SliceRow> rows;

    /// A stretch of the critical path, and the slice that owns it.
    struct PathPart {
        Interval time;
        SliceId slice;
    };
    /// Only for the critical path: each rank's parts, in order of time.
    std::vector<std::vector<PathPart>> paths;
};

Highlight highlightWhere(const Timeline& timeline, const Progress& progress, const std::function<bool(SliceId)>& test);
Highlight highlightOps(const Timeline& timeline, const std::vector<OpId>& ops, const Progress& progress);
Highlight highlightSlices(const Timeline& timeline, const std::vector<SliceId>& slices, const Progress& progress);
/// Lights the slices that lie on the critical path for most of their length.
Highlight highlightCriticalPath(const Timeline& timeline, const Progress& progress);

} // namespace opscope
