#pragma once

#include "readers/trace/events.h"

#include <functional>

/// These functions say what the marks of any Chrome trace mean. The lanes must have their devices.
namespace opscope {

/// A leg joins two flow points that follow each other in one flow.
struct FlowLeg {
    const Mark* from = nullptr;
    const Mark* to = nullptr;
};

std::vector<FlowLeg> flowLegs(const Events& events, const std::function<bool(const Mark&)>& wanted);
/// An arrow is a leg whose ends lie in two different slices.
struct Arrow {
    SliceId from;
    SliceId to;
    StringId name;
};

std::vector<Arrow> arrowsOf(const Events& events);
/// Makes a counter of each series of counter values. With `areBytes`, all of them count bytes.
void addCounters(Events& events, bool areBytes);

} // namespace opscope
