#pragma once

#include "query/measured_tree.h"

namespace opscope {

/// Returns a measure of the siblings that each node was merged from. A node has no value unless at least two of those
/// count in the report.
MeasureValues measureRepeats(const MeasuredTree& measured, const Measure& measure);

/// Returns all measures of a node's repeats in words, such as `24 × 1.20ms ± 40us; 1.74ms in no. 0`, or nothing if it
/// has none.
std::string describeRepeats(const MeasuredTree& measured, NodeId node);

} // namespace opscope
