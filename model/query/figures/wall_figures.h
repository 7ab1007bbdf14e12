#pragma once

#include "query/measured_tree.h"
#include "schedule/call_tree.h"
#include "schedule/critical_path.h"
#include "steps/coverage.h"

/// Wall time as a measure: the critical path, cut to a period and summed by row.
namespace opscope {

/// The rows for wall time that no op owns.
inline constexpr std::string_view kPythonRow = "(python)";
inline constexpr std::string_view kWaitingRow = "(waiting)";

/// Adds those two to a tree, and the two for memory that no op holds, as rows that are listed only if they have some.
void addOwnerlessRows(TreeBuilder& builder);

/// Finds the innermost node of a view that an owner's time goes to.
class OwnerPlaces {
public:
    OwnerPlaces(const MeasuredTree& measured, const Progress& progress);

    /// It is the root for time that the view has no row for, and none for time that the filter does not count.
    NodeId of(const Owner& owner, RankId rank) const;

private:
    const MeasuredTree& m_measured;
    const Slices& m_slices;
    const CallTree* m_calls = nullptr;
    /// In a list this is the op's row, and not one of its groups.
    Column<OpId, NodeId> m_nodeOfOp;
    SlicePlaces m_slicePlaces;
    Column<RankId, bool> m_countsHost;
    NodeId m_pythonRow = ViewTree::root();
    NodeId m_waitingRow = ViewTree::root();
};

/// Each node's own wall time in microseconds, as the mean over ranks; all NaN for a recording without times. A node
/// that has some becomes accounted.
Column<NodeId, double> measureWallTime(MeasuredTree& measured, const Period& period, const Progress& progress);

} // namespace opscope
