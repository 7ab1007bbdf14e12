#pragma once

#include "query/measured_tree.h"
#include "schedule/call_tree.h"
#include "schedule/critical_path.h"
#include "steps/coverage.h"

/// This file makes wall time a measure: it cuts the critical path to a period and sums it by row.
namespace opscope {

/// Wall time that no op owns goes to the rows with these names.
inline constexpr std::string_view kPythonRow = "(python)";
inline constexpr std::string_view kWaitingRow = "(waiting)";

/// Adds the two rows for wall time that no op owns, and the two for memory that no op holds. A report lists them only
/// if they have some time or memory.
void addOwnerlessRows(TreeBuilder& builder);

/// Finds the innermost node of a view that an owner's time goes to.
class OwnerPlaces {
public:
    OwnerPlaces(const MeasuredTree& measured, const Progress& progress);

    /// Returns the owner's node. That is the root for time that the view has no row for, and none for time that the
    /// filter does not count.
    NodeId of(const Owner& owner, RankId rank) const;
    /// Returns the critical path whose owners the view is to show.
    const CriticalPath& path(const Progress& progress) const;

private:
    bool countsAllRanks() const;

    const MeasuredTree& m_measured;
    const Slices& m_slices;
    const CallTree* m_calls = nullptr;
    /// In a list, this holds each op's row, and not one of the row's groups. In a tree, all entries are none.
    Column<OpId, NodeId> m_nodeOfOp;
    SlicePlaces m_slicePlaces;
    Column<RankId, bool> m_countsHost;
    NodeId m_pythonRow = ViewTree::root();
    NodeId m_waitingRow = ViewTree::root();
};

/// Returns each node's own wall time in microseconds, as the mean over ranks. All are NaN for a recording without
/// times. A node that has some wall time becomes accounted.
Column<NodeId, double> measureWallTime(MeasuredTree& measured, const Period& period, const Progress& progress);

} // namespace opscope
