#include "views/timeline/canvas.h"

#include <algorithm>

namespace opscope {

QRectF Canvas::boxOf(SliceId slice) const
{
    // This limit is far enough off screen to keep an arrow's direction, and near enough for the painter's arithmetic.
    constexpr double kFarPx = 20'000;
    const SliceRowId row = timeline ? timeline->rowOf[slice] : SliceRowId();
    const Band* band = row ? layout.bandOf(timeline->trackOf[row]) : nullptr;
    if (band == nullptr)
        return {};
    const double topPx = topOf(*band) + 1.0 * (row.index - timeline->tracks[band->track].rows.first) * band->rowPx;
    if (!band->isPinned && layout.pinnedPx > 0 && topPx < pinShiftPx + layout.pinnedPx)
        return {};
    const Slices& slices = timeline->profile().slices;
    const double leftPx = std::clamp(xOf(slices.start[slice]), -kFarPx, kFarPx);
    return {leftPx, topPx, std::max(1.0, std::min(xOf(slices.end(slice)), kFarPx) - leftPx), band->rowPx - 1.0};
}

QRectF Canvas::boxOrFoldedPlaceOf(SliceId slice) const
{
    const Profile& profile = timeline->profile();
    const auto folded = foldedRankTops.find(profile.rankOf(slice));
    if (folded == foldedRankTops.end())
        return boxOf(slice);
    const double leftPx = xOf(profile.slices.start[slice]);
    return {leftPx, folded->second + 1, std::max(1.0, xOf(profile.slices.end(slice)) - leftPx), rowPx + 1.0};
}

} // namespace opscope
