#pragma once

#include "query/measured_tree.h"

namespace opscope {

/// An annotation's CPU time is that of the Python inside it. This moves it, in the code view's own figures, from the
/// line that opened the annotation to the innermost frame. The total stays the same.
void moveTimeToFrames(MeasuredTree& measured, const Period& period, const Progress& progress);

} // namespace opscope
