#pragma once

#include "memory/memory_by.h"
#include "memory/pool.h"
#include "query/measured_tree.h"

/// Live memory and its growth on the rows of a view.
namespace opscope {

/// The state of memory that a report shows.
struct LiveMemory {
    struct Placed {
        /// Its position in the pool.
        std::uint32_t block = 0;
        NodeId node;
    };

    const Pool* pool = nullptr;
    /// The step or the time range, or else all of the recording.
    Interval interval;
    Moment moment = 0;
    /// Of the span.
    Moment peak = 0;
    /// Those that are alive and counted.
    std::vector<Placed> blocks;
};

/// The pool that `-pool` names, or else the fullest that is counted, with its moments; none if no memory was recorded.
/// Throws `UsageError` for an unknown pool.
std::optional<LiveMemory> chooseMemory(const ProfileIndex& index, const Options& options, const Period& period);

/// Each node's own bytes of `live_bytes` or `growth_bytes`; all NaN if they are unknown. A node that has some becomes
/// accounted.
Column<NodeId, double> measureMemory(MeasuredTree& measured, const Measure& measure, const Options& options,
                                     const Period& period);

/// Such as `asked for 2.00GB, with 1.00GB free on the device`, as far as that was recorded.
std::string describe(const OutOfMemory& failure);

} // namespace opscope
