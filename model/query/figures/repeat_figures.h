#pragma once

#include "query/measured_tree.h"

#include <cmath>

namespace opscope {

/// Holds the figures of the siblings that each node was merged from. A node has none unless at least two of those count
/// in the report.
class NodeRepeats {
public:
    explicit NodeRepeats(const MeasuredTree& measured);

    MeasureValues valuesOf(const Measure& measure) const;

private:
    struct OfNode {
        NodeId node;
        double count = 0;
        double meanMicros = 0;
        double spreadMicros = 0;
        /// These are none and NaN unless one repeat stands out.
        StringId oddName;
        double oddMicros = NAN;

        double number(std::string_view key) const;
    };

    const ViewTree& m_tree;
    std::vector<OfNode> m_ofNodes;
};

/// Returns all measures of a node's repeats in words, such as `24 × 1.20ms ± 40us; 1.74ms in no. 0`, or nothing if it
/// has none.
std::string describeRepeats(const MeasuredTree& measured, NodeId node);

} // namespace opscope
