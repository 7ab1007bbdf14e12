#pragma once

#include "selection/selection.h"

namespace opscope {

/// One allocation, in words.
struct ListedBlock {
    std::string size;
    std::string birth;
    std::string lifetime;
    std::string owner;
    /// Its address and its stack, a line each.
    std::string details;
    OpId op;
    Ticks birthTime = 0;
};

/// The largest allocations that are alive in a report with live memory, at or below `row`.
std::vector<ListedBlock> largestBlocksOf(const Report& report, RowId row);

/// The run that made the block or, where there are no runs, its op.
Selection selectionOf(const ProfileIndex& index, const ListedBlock& block);

} // namespace opscope
