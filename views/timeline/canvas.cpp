#include "views/timeline/canvas.h"

#include <algorithm>

namespace opscope {

QRectF Canvas::boxOf(RunId run) const
{
    // Far enough off screen to keep an arrow's direction, and near enough for the painter's arithmetic.
    constexpr double kFarPx = 20'000;
    const SliceRowId row = timeline ? timeline->rowOf[run] : SliceRowId();
    const Band* band = row ? layout.bandOf(timeline->trackOf[row]) : nullptr;
    if (band == nullptr)
        return {};
    const double topPx = topOf(*band) + 1.0 * (row.index - timeline->tracks[band->track].rows.first) * band->rowPx;
    if (!band->isPinned && layout.pinnedPx > 0 && topPx < pinShiftPx + layout.pinnedPx)
        return {};
    const Runs& runs = timeline->profile().runs;
    const double leftPx = std::clamp(xOf(runs.start[run]), -kFarPx, kFarPx);
    return {leftPx, topPx, std::max(1.0, std::min(xOf(runs.end(run)), kFarPx) - leftPx), band->rowPx - 1.0};
}

} // namespace opscope
