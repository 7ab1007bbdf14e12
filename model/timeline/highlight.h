#pragma once

#include "timeline/timeline.h"

namespace opscope {

/// Some slices, to be drawn over the dimmed rest and stepped through.
struct Highlight {
    /// Over the whole recording, shown or not, by start.
    std::vector<RunId> runs;
    /// Parallel to the timeline's.
    Column<SliceRowId, SliceRow> rows;
};

Highlight highlightOps(const Timeline& timeline, const std::vector<OpId>& ops, const Progress& progress);
Highlight highlightRuns(const Timeline& timeline, const std::vector<RunId>& runs, const Progress& progress);
/// Finds `text`, in any case, in the names of slices and in the names and types of their ops.
Highlight highlightText(const Timeline& timeline, std::string_view text, const Progress& progress);

} // namespace opscope
