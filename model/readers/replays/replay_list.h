#pragma once

#include "readers/trace/events.h"

namespace opscope {

/// Describes one launch of a graph.
struct GraphReplay {
    SliceId launch;
    /// The kernels and copies are in the order of their node ids if `hasNodeIds`, and otherwise of their starts.
    std::vector<SliceId> work;
    bool hasNodeIds = false;
    /// The id of the graph, which rises in the order in which a process makes its graphs. It is 0 if none is stated.
    std::int64_t graphId = 0;
    /// The size of batch that a server's annotation around the launch states, or none.
    std::optional<std::int64_t> batchSize;
    /// The launch's position among those of its step, and how many those are.
    std::size_t position = 0;
    std::size_t countInStep = 0;
};

/// Returns the launches of graphs that have recorded work, in the order of their slices.
std::vector<GraphReplay> listReplays(const Events& events, const SliceRelations& relations);

} // namespace opscope
