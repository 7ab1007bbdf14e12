#pragma once

#include "timeline/timeline.h"

namespace opscope {

/// Some tracks, over a stretch of time.
struct Area {
    Interval time;
    std::vector<TrackId> tracks;
};

/// The slices of one name in an area. Each counts only with its part that is inside.
struct AreaRow {
    std::string name;
    std::int64_t count = 0;
    double totalMicros = 0;
    /// Without the slices that are drawn directly below them.
    double selfMicros = 0;
    double longestMicros = 0;
    SliceId longest;

    double meanMicros() const { return totalMicros / static_cast<double>(count); }
};

struct AreaContent {
    static constexpr std::size_t kMostRows = 1000;

    /// Those with the most self time, in that order.
    std::vector<AreaRow> rows;
    std::int64_t nameCount = 0;
    std::int64_t sliceCount = 0;
};

/// Throws `Cancelled`.
AreaContent contentOf(const Timeline& timeline, const Area& area, const Progress& progress);

} // namespace opscope
