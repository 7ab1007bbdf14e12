#pragma once

#include "views/timeline/canvas.h"

namespace opscope {

/// Draws the critical path of the canvas's highlight: a line under each slice for just the time that it owns, joined
/// where the path changes rows. It costs one search for each pixel, however long the path is.
void paintCriticalPath(QPainter& painter, const Canvas& canvas);

} // namespace opscope
