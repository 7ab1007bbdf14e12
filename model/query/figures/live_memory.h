#pragma once

#include "memory/memory_by.h"
#include "memory/pool.h"
#include "query/measured_tree.h"

/// This file puts live memory and its growth on the rows of a view.
namespace opscope {

/// Holds the state of memory that a report shows.
struct LiveMemory {
    struct Placed {
        /// The block has this position in the pool's `blocks`.
        std::uint32_t block = 0;
        NodeId node;
    };

    const Pool* pool = nullptr;
    /// The interval is the chosen step or time range, or else all of the recording.
    Interval interval;
    Moment moment = 0;
    /// The pool is at its fullest within `interval` at this moment.
    Moment peak = 0;
    /// These blocks are alive at `moment`, and the filter counts them.
    std::vector<Placed> blocks;
};

/// Returns the pool that `-pool` names, or else the fullest that is counted, with the moments to show. The result is
/// none if no memory was recorded. Throws `UsageError` for an unknown pool.
std::optional<LiveMemory> chooseMemory(const ProfileIndex& index, const Options& options, const Period& period);

/// Returns each node's own bytes of `live_bytes` or `growth_bytes`. All are NaN if they are unknown. A node that has
/// some bytes becomes accounted.
Column<NodeId, double> measureMemory(MeasuredTree& measured, const Measure& measure, const Options& options,
                                     const Period& period);

/// Describes a failed allocation as far as it was recorded, as in `asked for 2.00GB, with 1.00GB free on the device`.
std::string describe(const OutOfMemory& failure);

} // namespace opscope
