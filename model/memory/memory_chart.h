#pragma once

#include "base/progress.h"
#include "memory/memory_by.h"
#include "memory/pool.h"

namespace opscope {

/// Holds a pool's curve, split among its largest owners.
struct MemoryChart {
    /// A column is one of many equal parts of the interval shown. It shows the pool at its highest moment in that part,
    /// so that no peak is lost.
    struct Column {
        /// A time within the column at which the pool is in that highest state.
        Ticks peakTime = 0;
        /// The bytes of each band. They add up to the height of the curve.
        std::vector<double> bytes;
        /// The bytes that the allocator had reserved at `peakTime`, or 0 if that was not recorded.
        double reservedBytes = 0;
    };

    MemoryChart() = default;
    /// `by` decides what the owners are: op types at the user's innermost lines, scopes, op types or classes. Throws
    /// `Cancelled`.
    MemoryChart(const Profile& profile, const Pool& pool, Interval timeShown, MemoryBy by, const Progress& progress);

    Interval interval;
    /// The names of the bands from the bottom up: what was there before the recording, the largest owners, and all
    /// others.
    std::vector<std::string> bands;
    std::vector<Column> columns;
};

} // namespace opscope
