#pragma once

#include "readers/trace/events.h"

#include <functional>

/// What the marks of any Chrome trace mean. Lanes must have their devices.
namespace opscope {

/// Calls `use` for each two flow points that follow each other in one flow.
void forEachFlowLeg(Events& events, const std::function<bool(const Mark&)>& wanted,
                    const std::function<void(const Mark& from, const Mark& to)>& use);
/// Makes an arrow of each leg whose ends both lie in a slice.
void addFlows(Events& events, FlowKind kind);
/// Makes a counter of each series.
void addCounters(Events& events, bool areBytes);

} // namespace opscope
