#pragma once

#include "readers/replays/replay_check.h"
#include "readers/replays/replay_list.h"

#include <map>

namespace opscope {

/// Describes a capture that a replay's work fits, by its names.
struct Fit {
    const CapturedGraph* graph = nullptr;
    NodePositions positions;
};

/// Returns the graphs of the library that `work` may be a replay of, in the order of their capture. `mayBeIt` says
/// which come into question.
std::vector<Fit> fitsOf(const CaptureLibrary& library, const GraphReplay& replay, std::span<const ReplayedWork> work,
                        const std::function<bool(const CapturedGraph&)>& mayBeIt);

/// Narrows down the fits of a process's graphs, which go by their ids. Each graph has a capture of its own. So where
/// graphs compete for as many captures they pair up in order, and where they compete for fewer none gets any.
void narrowByGraphIds(std::map<std::int64_t, std::vector<Fit>>& fitsOfGraphs);

/// Returns the nodes that a replay's work was captured as, in the order of that work. The result is empty if nothing
/// fits, or if different captures fit equally well.
std::vector<CapturedNode> chooseCapture(std::vector<Fit> fits, const GraphReplay& replay);

} // namespace opscope
