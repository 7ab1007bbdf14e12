#pragma once

#include "query/measured_tree.h"

namespace opscope {

/// Gives each type of an op view children that split its own figures. Totals are not summed up.
void splitTypes(MeasuredTree& measured, const Period& period, Grouping grouping);

} // namespace opscope
