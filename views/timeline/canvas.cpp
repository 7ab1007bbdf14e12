#include "views/timeline/canvas.h"

#include <algorithm>

namespace opscope {

QRectF Canvas::boxOf(RunId run) const
{
    // Far enough off screen to keep an arrow's direction, and near enough for the painter's arithmetic.
    constexpr double kFarPx = 20'000;
    const SliceRowId row = timeline ? timeline->rowOf[run] : SliceRowId();
    if (!row || trackTops[timeline->trackOf[row]] < 0)
        return {};
    const TrackId track = timeline->trackOf[row];
    const Runs& runs = timeline->profile().runs;
    const double leftPx = std::clamp(xOf(runs.start[run]), -kFarPx, kFarPx);
    return {leftPx, trackTops[track] + 1.0 * (row.index - timeline->tracks[track].rows.first) * rowPx,
            std::max(1.0, std::min(xOf(runs.end(run)), kFarPx) - leftPx), rowPx - 1.0};
}

} // namespace opscope
