#pragma once

#include "measures/figure_table.h"
#include "measures/measures.h"
#include "profile/profile_index.h"
#include "query/accounting.h"
#include "query/view.h"
#include "query/view_tree.h"
#include "steps/period.h"

#include <cmath>

namespace opscope {

struct LiveMemory;

/// Whether a parent's total holds its children's. In a list, a row's children only split what it has already.
inline bool sumsChildren(NodeId parent, const View* view)
{
    return !view->isList() || parent == ViewTree::root();
}

/// The values of a measure that is not one of tfprof's figures, on the nodes of a tree.
struct MeasureValues {
    const Measure* measure = nullptr;
    /// Of each node with all below it. NaN stands for "not recorded". A measure of text has `texts` instead.
    Column<NodeId, double> whole;
    /// Only for a sum: without the nodes below, unless those only split it.
    Column<NodeId, double> self;
    Column<NodeId, std::string> texts;

    /// Equal values are spelled the same.
    std::string spelling(NodeId node) const { return texts.empty() ? std::to_string(whole[node]) : texts[node]; }
};

/// The figures of one recording on the nodes of a tree.
struct NodeFigures {
    Scale scale;
    FigureTable<NodeId> self;
    /// Self and all below. In a list it equals self.
    FigureTable<NodeId> total;
    /// Those that were asked for, in the order of the registry.
    std::vector<MeasureValues> measured;

    /// Fills `total` from `self`.
    void sumUp(const ViewTree& tree, const View* view);
    /// What a node stands for as a whole: its self in a list, where totals may be cumulative, else its total.
    Figures weight(NodeId node, const View* view) const
    {
        return view->isList() && node != ViewTree::root() ? self[node] : total[node];
    }
    /// Null unless it was asked for.
    const MeasureValues* valuesOf(const Measure* measure) const;
};

/// A view with its figures, before any row is hidden or sorted.
struct MeasuredTree {
    IndexPtr index;
    const View* view = &kScopeView;
    std::shared_ptr<const ViewTree> tree;
    std::shared_ptr<const Accounting> accounting;
    /// Such as "mean of 3 steps".
    std::string period;
    /// The profile's, and the baseline's.
    std::vector<std::string> notes;
    /// What a view has to say about the whole, in place of its total time; may be empty.
    std::string headline;
    /// The same for programs, as members at the top of the JSON. One with neither a number nor a text is null.
    struct Fact {
        std::string_view key;
        std::optional<std::int64_t> number;
        std::string text;
    };
    std::vector<Fact> facts;
    Column<NodeId, std::uint8_t> accounted;
    NodeFigures figures;
    std::shared_ptr<const FigureTable<OpId>> opFigures;
    /// Where the runs of one op are spread over several nodes, the innermost node of each run; else empty.
    Column<SliceId, NodeId> nodeOfSlice;
    /// For a view whose rows are runs, the devices that those ran on. Their ops are placed on the host as well.
    Column<NodeId, std::vector<StringId>> devicesOfSlices;

    /// In the code view, the time of annotations that goes to the Python frames inside them.
    struct MovedTime {
        StepId step;
        NodeId from;
        NodeId to;
        Ticks ticks = 0;
    };
    std::vector<MovedTime> movedTimes;
    /// Null unless live memory was asked for and recorded.
    std::shared_ptr<const LiveMemory> memory;

    /// Only when comparing.
    std::optional<NodeFigures> baseline;
    std::string baselinePeriod;
    /// How far each node's total time may differ by chance, in microseconds; empty if that cannot be told.
    Column<NodeId, double> noiseMicros;

    Ticks timeOf(OpId op) const { return opFigures->at(op, Figure::Time); }
    /// The node's value for a measure of text, from the baseline if it has gone. It is empty if there is none.
    std::string_view textOf(NodeId node, const Measure* measure) const;
};

/// Finds the innermost node that holds a summed run. That is none for a run that the view leaves out or does not count.
class SlicePlaces {
public:
    explicit SlicePlaces(const MeasuredTree& measured);

    NodeId operator[](SliceId slice) const
    {
        return m_nodeOfSlice.empty() ? m_nodeOfOp[m_slices.op[slice]] : m_nodeOfSlice[slice];
    }

private:
    const Slices& m_slices;
    const Column<SliceId, NodeId>& m_nodeOfSlice;
    Column<OpId, NodeId> m_nodeOfOp;
};

/// For views whose rows are sets of ops: gives each node of `tree` the sums of its accounted ops.
void measureMembers(MeasuredTree& measured, std::shared_ptr<const ViewTree> tree, bool accountsEmptyNodes);

/// Throws `UsageError` for an unknown step, and `Cancelled`.
MeasuredTree measureTree(const IndexPtr& index, const View* view, const Options& options, const Progress& progress);

} // namespace opscope
