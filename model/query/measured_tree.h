#pragma once

#include "query/accounting.h"
#include "query/period.h"
#include "query/profile_index.h"

namespace opscope {

/// Whether a parent's total holds its children's. The groups of an op type only split what it has already.
inline bool sumsChildren(NodeId parent, View view)
{
    return view != View::Op || parent == ViewTree::root();
}

/// The figures of one recording on the nodes of a tree.
struct NodeFigures {
    Scale scale;
    Column<NodeId, Figures> self;
    /// Self and all below. In the op view, where groups split their type, it equals self.
    Column<NodeId, Figures> total;

    /// Fills `total` from `self`.
    void sumUp(const ViewTree& tree, View view);
    /// What a node stands for as a whole: its self in the op view, where totals are cumulative, else its total.
    const Figures& weight(NodeId node, View view) const
    {
        return view == View::Op && node != ViewTree::root() ? self[node] : total[node];
    }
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

    /// Where op types are split by a property of runs, each run's group; else empty.
    Column<RunId, NodeId> groupOfRun;
    Ticks timeOf(OpId op) const { return (*opFigures)[op][Figure::Time]; }

    /// Only when comparing.
    std::optional<NodeFigures> baseline;
    std::string baselinePeriod;
    /// How far each node's total time may differ by chance, in microseconds; empty if that cannot be told.
    Column<NodeId, double> noiseMicros;
};

/// Throws `UsageError` for an unknown step.
MeasuredTree measureTree(const IndexPtr& index, View view, const Options& options);

} // namespace opscope
