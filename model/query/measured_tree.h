#pragma once

#include "query/accounting.h"
#include "query/period.h"
#include "query/profile_index.h"

namespace opscope {

/// The figures of one recording on the nodes of a tree.
struct NodeFigures {
    Scale scale;
    Column<NodeId, Figures> self;
    /// Self and all below. In the op view, where groups split their type, it equals self.
    Column<NodeId, Figures> total;

    /// Fills `total` from `self`.
    void sumUp(const ViewTree& tree, View view);
};

/// A view with its figures, before any row is hidden or sorted.
struct MeasuredTree {
    IndexPtr index;
    View view = View::Scope;
    std::shared_ptr<const ViewTree> tree;
    std::shared_ptr<const Accounting> accounting;
    /// Such as "mean of 3 steps".
    std::string period;
    /// The profile's, and the baseline's.
    std::vector<std::string> notes;
    Column<NodeId, std::uint8_t> accounted;
    NodeFigures figures;
    std::shared_ptr<const Column<OpId, Figures>> opFigures;

    Ticks timeOf(OpId op) const { return (*opFigures)[op][Figure::Time]; }

    /// Only when comparing.
    std::optional<NodeFigures> baseline;
    std::string baselinePeriod;
    /// How far each node's total time may differ by chance, in microseconds; empty if that cannot be told.
    Column<NodeId, double> noiseMicros;
};

/// Throws `UsageError` for an unknown step.
MeasuredTree measureTree(const IndexPtr& index, View view, const Options& options);

/// `0:3x4`, `1:unknown` and so on, joined by `separator`. Control inputs are left out.
std::string inputShapesOf(const Profile& profile, OpId op, std::string_view separator);

} // namespace opscope
