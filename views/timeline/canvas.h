#pragma once

#include "timeline/highlight.h"
#include "views/timeline/slice_painter.h"

#include <map>

namespace opscope {

/// What the items of one timeline paint from. The scene is in viewport pixels, and the time axis lives here instead:
/// a scaled scene would overflow its scroll bars.
struct Canvas {
    std::shared_ptr<const Timeline> timeline;
    /// Null if nothing is dimmed.
    std::shared_ptr<const Highlight> highlight;
    TimeScale scale;
    /// The labels lie left of this, and time right of it.
    int gutterPx = 0;
    int widthPx = 0;
    int rowPx = 0;
    /// Negative for a track in a collapsed group.
    Column<TrackId, double> trackTops;
    /// Where the one row of each folded rank is.
    std::map<RankId, double> foldedRankTops;
    SlicePainter slices;
    /// What the current frame has drawn so far, for its arrows.
    std::vector<Block> drawn;

    double plotPx() const { return widthPx - gutterPx; }
    double xOf(Ticks time) const { return gutterPx + scale.xOf(time); }
    /// In the scene; empty if the run is filtered out or its group is collapsed.
    QRectF boxOf(RunId run) const;
};

} // namespace opscope
