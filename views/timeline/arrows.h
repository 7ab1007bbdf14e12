#pragma once

#include "views/timeline/canvas.h"
#include "views/window_state.h"

namespace opscope {

struct Arrows {
    std::vector<Flow> flows;
    /// False if some had to be left out.
    bool complete = true;
};

/// As many as a frame has time for: those of `selected` first, then those of the slices that the canvas has drawn.
Arrows chooseArrows(const Canvas& canvas, ArrowMode mode, SliceId selected);
void paintArrow(QPainter& painter, const Canvas& canvas, const Flow& flow, const QColor& color);

} // namespace opscope
