#pragma once

#include "query/measured_tree.h"

/// This file puts flops, bytes and rates on the rows of a view. A slice's cost counts in full in any period that holds
/// part of the slice.
namespace opscope {

/// Adds the flops that are counted for each slice to those that the profile states for each op.
void addFlopsToOps(const ProfileIndex& index, const Period& period, const PeakChoice& peaks,
                   FigureTable<OpId>& figures);

/// Gives flops to the rows that stand for slices rather than for ops: kernels, and the groups of a list.
void addFlopsToSliceRows(MeasuredTree& measured, const Period& period, const PeakChoice& peaks);

/// Holds the sums of the costs on each node of a tree.
struct NodeCosts {
    /// Sums the costs of the slices in the period. Throws `Cancelled`.
    NodeCosts(const MeasuredTree& measured, const Period& period, const PeakChoice& peaks, const Progress& progress);

    MeasureValues valuesOf(const Measure& measure) const;

    /// A node's self leaves out the nodes below it, unless those only split it.
    Column<NodeId, CostSums> self;
    Column<NodeId, CostSums> whole;
};

/// Returns what a report has to say about runs that would be faster than their device.
std::string describeRunsBeyondPeak(const CostSums& sums);

/// Returns why the report's flops are missing or only a lower bound. The result is empty if they are complete, or if
/// the report was not asked for flops or their rates.
std::string describeMissingFlops(const MeasuredTree& measured);

} // namespace opscope
