#pragma once

#include "timeline/arrangement.h"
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
    Layout layout;
    /// Pinned tracks are drawn this far down the scene, which keeps them at the top of the view.
    int pinShiftPx = 0;
    /// Where the one row of each folded rank is.
    std::map<RankId, double> foldedRankTops;
    SlicePainter slices;
    /// What the current frame has drawn so far, for its arrows.
    std::vector<Block> drawn;

    double plotPx() const { return widthPx - gutterPx; }
    double xOf(Ticks time) const { return gutterPx + scale.xOf(time); }
    int topOf(const Band& band) const { return band.topPx + (band.isPinned ? pinShiftPx : 0); }
    /// In the scene; empty if the run is filtered out, its track is not drawn, or pinned tracks cover it.
    QRectF boxOf(SliceId slice) const;
};

} // namespace opscope
