#pragma once

#include "readers/replays/capture_library.h"

namespace opscope {

/// Describes one kernel or copy of a replay.
struct ReplayedWork {
    std::string_view name;
    bool isCopy = false;
    LaneId stream;
};

/// Holds, for each piece of a replay's work, the position of its node in a graph.
using NodePositions = std::vector<std::size_t>;

/// Returns the nodes that `work` was replayed from, or none unless names show that it is a replay of `graph`. `work` is
/// in the order of its node ids if `isInOrderOfCapture`, and otherwise in the order of its starts.
std::optional<NodePositions> matchReplay(const CaptureLibrary& library, const CapturedGraph& graph,
                                         std::span<const ReplayedWork> work, bool isInOrderOfCapture);

} // namespace opscope
