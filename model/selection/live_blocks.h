#pragma once

#include "selection/selection.h"

namespace opscope {

/// Describes one allocation in words, for a list of blocks.
struct ListedBlock {
    std::string size;
    std::string birth;
    std::string lifetime;
    std::string owner;
    /// The first line has the block's exact size and, if known, its address. Each further line is a frame of its stack.
    std::string details;
    OpId op;
    Ticks birthTime = 0;
};

/// Returns the largest live blocks at or below `row`, largest first. The report must have live memory.
std::vector<ListedBlock> largestBlocksOf(const Report& report, RowId row);

/// Returns a selection of the slice that allocated the block, or of the block's op if that has no slices on the host.
/// The selection is empty for a block without an op.
Selection selectionOf(const ProfileIndex& index, const ListedBlock& block);

} // namespace opscope
