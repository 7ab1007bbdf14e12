#pragma once

#include "query/measured_tree.h"

namespace opscope {

/// Holds the union of two trees of one view. Its paths, frames and members are those of the current recording.
struct MatchedTrees {
    /// Holds the node of each side that a node of the union stands for. A side that lacks the node has none.
    struct Pair {
        NodeId now;
        NodeId before;
    };

    std::shared_ptr<const ViewTree> tree;
    Column<NodeId, Pair> pairs;
};

/// Matches the children of matched nodes by name. Code rows match by file, function and source text, in the order of
/// their lines, so that lines may have moved. Where the sides have different numbers of such rows, they match first by
/// line number, and what is left by source text.
MatchedTrees matchTrees(const MeasuredTree& now, const MeasuredTree& before, const Progress& progress);

} // namespace opscope
