#pragma once

#include "base/progress.h"
#include "memory/memory_by.h"
#include "memory/pool.h"

namespace opscope {

/// A pool's curve, split among its largest owners.
struct MemoryChart {
    /// One of many equal stretches of the span, shown at its highest moment so that no peak is lost.
    struct Column {
        /// A time within the stretch at which that state holds.
        Ticks peakTime = 0;
        /// One for each band. They add up to the curve.
        std::vector<double> bytes;
        /// It is 0 if it was not recorded.
        double reservedBytes = 0;
    };

    MemoryChart() = default;
    /// Owners are op types at the user's innermost lines, scopes, op types or classes. Throws `Cancelled`.
    MemoryChart(const Profile& profile, const Pool& pool, Interval timeShown, MemoryBy by, const Progress& progress);

    Interval interval;
    /// From the bottom up: what was there before the recording, the largest owners, and all others.
    std::vector<std::string> bands;
    std::vector<Column> columns;
};

} // namespace opscope
