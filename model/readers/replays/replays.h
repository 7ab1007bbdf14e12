#pragma once

#include "readers/replays/capture_library.h"
#include "readers/trace/events.h"

/// A graph replay launches all of its kernels with one call, so only the graph's capture can say which op each is for.
namespace opscope {

/// Says on which thread, and when, a node of a graph was made. The time is on the clock of the events.
struct NodeOrigin {
    LaneId lane;
    Ticks time = 0;
};

/// Replayed work may state the position of its node's origin under this key. No producer spells it so.
inline const NumberKey kNodeOrigin{"opscope.node_origin"};

/// Marks the launches that were captured into a graph, and returns the file's captures. The host's slices must have
/// their ops.
std::vector<CaptureCalls> markCapturedLaunches(Events& events, const SliceRelations& relations);

/// Gives each replayed kernel the op, shapes, scope and stack of its captured launch. The kernels of a replay without a
/// capture get their place in its repeating run instead, and a note ends in `howToRecord`.
void attributeReplays(Events& events, const SliceRelations& relations, OpTable& ops, std::vector<CaptureCalls> captures,
                      const std::vector<NodeOrigin>& origins, std::string_view howToRecord);

} // namespace opscope
