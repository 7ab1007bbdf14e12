#pragma once

#include "views/timeline/canvas.h"
#include "views/window_state.h"

namespace opscope {

struct Arrows {
    std::vector<Flow> flows;
    /// Says whether every arrow is there. It is false if some may have been left out.
    bool complete = true;
};

/// Returns as many arrows as a frame has time for: those of `selected` first, then those of the slices that the canvas
/// has drawn.
Arrows chooseArrows(const Canvas& canvas, ArrowMode mode, SliceId selected);
void paintArrow(QPainter& painter, const Canvas& canvas, const Flow& flow, const QColor& color);

} // namespace opscope
