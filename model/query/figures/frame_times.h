#pragma once

#include "query/measured_tree.h"

namespace opscope {

/// Moves an annotation's CPU time, in the code view's own figures, from the line that opened the annotation to the
/// innermost Python frame inside it, since that frame spent the time. The total stays the same.
void moveTimeToFrames(MeasuredTree& measured, const Period& period, const Progress& progress);

} // namespace opscope
