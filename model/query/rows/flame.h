#pragma once

#include "query/rows/report.h"

namespace opscope {

struct FlameBox {
    RowId row;
    /// From 0 to 1 of the width.
    double left = 0;
    double width = 1;
    /// Most of its time is spent computing gradients.
    bool gradient = false;
};

/// The boxes for `zoomed` and its ancestors, at full width, and for all below it that are at least `narrowest` wide.
std::vector<FlameBox> layOutFlame(const Report& report, RowId zoomed, double narrowest);

} // namespace opscope
