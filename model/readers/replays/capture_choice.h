#pragma once

#include "readers/replays/replay_check.h"
#include "readers/replays/replay_list.h"

namespace opscope {

/// Returns the nodes that a replay's `work` was captured as, in the order of that work. `mayBeIt` says which graphs of
/// the library come into question. The result is empty if none of them fits, or if different ones fit equally well.
std::vector<CapturedNode> chooseCapture(const CaptureLibrary& library, const GraphReplay& replay,
                                        std::span<const ReplayedWork> work,
                                        const std::function<bool(const CapturedGraph&)>& mayBeIt);

} // namespace opscope
