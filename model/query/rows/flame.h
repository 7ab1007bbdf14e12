#pragma once

#include "query/rows/report.h"

namespace opscope {

struct FlameBox {
    RowId row;
    /// `left` and `width` are fractions of the chart's width, from 0 to 1.
    double left = 0;
    double width = 1;
    /// Most of the row's time is spent computing gradients.
    bool gradient = false;
};

/// Returns the boxes of a flame chart. `zoomed` and its ancestors get the full width, and a row below it gets a box if
/// that is at least `narrowest` wide.
std::vector<FlameBox> layOutFlame(const Report& report, RowId zoomed, double narrowest);

} // namespace opscope
