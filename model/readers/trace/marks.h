#pragma once

#include "readers/trace/events.h"

#include <functional>

/// What the marks of any Chrome trace mean. Lanes must have their devices.
namespace opscope {

/// Two flow points that follow each other in one flow.
struct FlowLeg {
    const Mark* from = nullptr;
    const Mark* to = nullptr;
};

std::vector<FlowLeg> flowLegs(const Events& events, const std::function<bool(const Mark&)>& wanted);
/// A leg whose ends both lie in a slice.
struct Arrow {
    SliceId from;
    SliceId to;
    StringId name;
};

std::vector<Arrow> arrowsOf(const Events& events);
/// Makes a counter of each series.
void addCounters(Events& events, bool areBytes);

} // namespace opscope
