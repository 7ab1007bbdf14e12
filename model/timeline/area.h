#pragma once

#include "timeline/timeline.h"

namespace opscope {

/// An area is an interval of time on some tracks.
struct Area {
    Interval time;
    std::vector<TrackId> tracks;
};

/// Sums the slices of one name in an area. Only the part of a slice that is inside the area counts.
struct AreaRow {
    std::string name;
    std::int64_t count = 0;
    double totalMicros = 0;
    /// The self time leaves out the slices that are drawn directly below these ones.
    double selfMicros = 0;
    double longestMicros = 0;
    SliceId longest;

    double meanMicros() const { return totalMicros / static_cast<double>(count); }
};

struct AreaContent {
    static constexpr std::size_t kMostRows = 1000;

    /// Only the rows with the most self time are kept, and the largest comes first.
    std::vector<AreaRow> rows;
    std::int64_t nameCount = 0;
    std::int64_t sliceCount = 0;
};

/// Returns the slices in the area, summed by name. Throws `Cancelled`.
AreaContent contentOf(const Timeline& timeline, const Area& area, const Progress& progress);

} // namespace opscope
