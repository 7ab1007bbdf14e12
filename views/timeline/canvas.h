#pragma once

#include "timeline/arrangement.h"
#include "timeline/highlight.h"
#include "views/timeline/slice_painter.h"

#include <map>

namespace opscope {

/// Holds what the items of one timeline paint from. The scene is in viewport pixels and the time axis is kept here,
/// because a scaled scene would overflow its scroll bars.
struct Canvas {
    std::shared_ptr<const Timeline> timeline;
    /// Holds the slices that are lit while the rest are dimmed. It is null if nothing is dimmed.
    std::shared_ptr<const Highlight> highlight;
    TimeScale scale;
    /// The labels lie left of this position, and the time axis right of it.
    int gutterPx = 0;
    int widthPx = 0;
    int rowPx = 0;
    Layout layout;
    /// Pinned tracks are drawn this far down the scene, which keeps them at the top of the view.
    int pinShiftPx = 0;
    /// Holds the top of each folded rank's one row, in scene pixels.
    std::map<RankId, double> foldedRankTops;
    SlicePainter slices;
    /// Holds the blocks that the current frame has drawn so far, from which its arrows are chosen.
    std::vector<Block> drawn;

    double plotPx() const { return widthPx - gutterPx; }
    double xOf(Ticks time) const { return gutterPx + scale.xOf(time); }
    int topOf(const Band& band) const { return band.topPx + (band.isPinned ? pinShiftPx : 0); }
    /// Returns the slice's box in the scene. It is empty if the slice is filtered out, its track is not drawn, or
    /// pinned tracks cover it.
    QRectF boxOf(SliceId slice) const;
    /// Returns the same as `boxOf`, or the place of the slice in its rank's one row if that rank is folded.
    QRectF boxOrFoldedPlaceOf(SliceId slice) const;
};

} // namespace opscope
