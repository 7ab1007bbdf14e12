#pragma once

#include "query/measured_tree.h"

namespace opscope {

/// The union of two trees of one view. Its paths, frames and members are those of the current recording.
struct MatchedTrees {
    /// Either may be none.
    struct Pair {
        NodeId now;
        NodeId before;
    };

    std::shared_ptr<const ViewTree> tree;
    Column<NodeId, Pair> pairs;
};

/// Matches the children of matched nodes by name. Code rows match by file, function and source text, in the order of
/// their lines, so that lines may have moved; what is left matches by line number.
MatchedTrees matchTrees(const MeasuredTree& now, const MeasuredTree& before, const Progress& progress);

} // namespace opscope
