#pragma once

#include "query/measured_tree.h"

/// Flops, bytes and rates on the rows of a view. A run's cost counts whole in any period that holds part of it.
namespace opscope {

/// Adds the flops that are counted for each run to those that the profile states for each op.
void addFlopsToOps(const ProfileIndex& index, const Period& period, FigureTable<OpId>& figures);

/// Gives flops to the rows that stand for runs rather than for ops: kernels, and the groups of a list.
void addFlopsToSliceRows(MeasuredTree& measured, const Period& period);

/// The sums of each node.
struct NodeCosts {
    /// Throws `Cancelled`.
    NodeCosts(const MeasuredTree& measured, const Period& period, const PeakChoice& peaks, const Progress& progress);

    MeasureValues valuesOf(const Measure& measure) const;

    /// Without the nodes below, unless those only split it.
    Column<NodeId, CostSums> self;
    Column<NodeId, CostSums> whole;
};

/// Says why the report's flops are missing or a lower bound, if it was asked for flops or their rates; else empty.
std::string describeMissingFlops(const MeasuredTree& measured);

} // namespace opscope
