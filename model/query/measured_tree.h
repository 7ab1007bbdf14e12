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

/// Says whether a parent's total includes its children's. In a list, a row's children only split what it has already.
inline bool sumsChildren(NodeId parent, const View* view)
{
    return !view->isList() || parent == ViewTree::root();
}

/// Holds the values of a measure that is not one of tfprof's figures, on the nodes of a tree.
struct MeasureValues {
    const Measure* measure = nullptr;
    /// The value of each node covers the node and all below it. NaN means "not recorded". A measure of text fills
    /// `texts` instead.
    Column<NodeId, double> whole;
    /// Only a sum has self values. They leave out the nodes below, unless those only split their parent.
    Column<NodeId, double> self;
    Column<NodeId, std::string> texts;

    /// Returns the node's value as text. Equal values are spelled the same.
    std::string spelling(NodeId node) const { return texts.empty() ? std::to_string(whole[node]) : texts[node]; }
};

/// Holds the figures of one recording on the nodes of a tree.
struct NodeFigures {
    Scale scale;
    FigureTable<NodeId> self;
    /// A node's total is its self plus that of all nodes below it. For the rows of a list it equals self.
    FigureTable<NodeId> total;
    /// Only the measures that were asked for have values here. They are in the order of the registry.
    std::vector<MeasureValues> measured;

    /// Fills `total` from `self`.
    void sumUp(const ViewTree& tree, const View* view);
    /// Returns what a node stands for as a whole. That is its total, except for the rows of a list, where totals may be
    /// cumulative and self is used.
    Figures weight(NodeId node, const View* view) const
    {
        return view->isList() && node != ViewTree::root() ? self[node] : total[node];
    }
    /// Returns the values of a measure, or null if it was not asked for.
    const MeasureValues* valuesOf(const Measure* measure) const;
};

/// Holds a view's tree with its figures, before any row is hidden or sorted.
struct MeasuredTree {
    IndexPtr index;
    const View* view = &kScopeView;
    std::shared_ptr<const ViewTree> tree;
    std::shared_ptr<const Accounting> accounting;
    /// The period is described in words, such as "mean of 3 steps".
    std::string period;
    /// The notes include those of the profile and those of the baseline.
    std::vector<std::string> notes;
    /// These are the notes that are about this report, and not about its recordings.
    std::vector<std::string> ownNotes;
    /// A view may give a headline about the whole, which is shown in place of its total time. It is empty otherwise.
    std::string headline;
    /// A fact tells programs what the headline tells people. It becomes a member at the top of the JSON, which is null
    /// if the fact has neither a number nor a text.
    struct Fact {
        std::string_view key;
        std::optional<std::int64_t> number;
        std::string text;
    };
    std::vector<Fact> facts;
    Column<NodeId, std::uint8_t> accounted;
    NodeFigures figures;
    std::shared_ptr<const FigureTable<OpId>> opFigures;
    /// Where the slices of one op are spread over several nodes, this holds the innermost node of each slice. It is
    /// empty otherwise.
    Column<SliceId, NodeId> nodeOfSlice;
    /// For a view whose rows are slices, this holds the devices that each node's slices ran on. The devices of their
    /// ops would not do, since those include the host.
    Column<NodeId, std::vector<StringId>> devicesOfSlices;

    /// Records time that the code view moves from an annotation to a Python frame inside it.
    struct MovedTime {
        StepId step;
        NodeId from;
        NodeId to;
        Ticks ticks = 0;
    };
    std::vector<MovedTime> movedTimes;
    /// The state of memory is null unless live memory was asked for and recorded.
    std::shared_ptr<const LiveMemory> memory;

    /// The baseline has figures only in a comparison.
    std::optional<NodeFigures> baseline;
    std::string baselinePeriod;
    /// Each node's total time may differ from the baseline by this many microseconds by chance. The column is empty if
    /// the noise cannot be told.
    Column<NodeId, double> noiseMicros;
    /// The same holds for wall time, in a report that has it.
    Column<NodeId, double> wallNoiseMicros;
    /// This many microseconds of each node's change come from more or fewer runs, at the baseline's time for each.
    Column<NodeId, double> countChangeMicros;

    void addNote(const std::string& note)
    {
        notes.push_back(note);
        ownNotes.push_back(note);
    }
    Ticks timeOf(OpId op) const { return opFigures->at(op, Figure::Time); }
    /// Returns the node's value for a measure of text, or the baseline's if the node has none. The result is empty if
    /// neither has one.
    std::string_view textOf(NodeId node, const Measure* measure) const;
};

/// Finds the innermost node that holds a summed slice. That is none for a slice that the view leaves out
/// or does not count.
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

/// Gives `tree` to `measured`, and gives each node the sums of its accounted ops. It serves the views whose rows
/// are sets of ops.
void measureMembers(MeasuredTree& measured, std::shared_ptr<const ViewTree> tree, bool accountsEmptyNodes);

/// Returns the view's tree with the figures and measures that `options` asks for. Throws `UsageError` for an unknown
/// step, and `Cancelled`.
MeasuredTree measureTree(const IndexPtr& index, const View* view, const Options& options, const Progress& progress);

} // namespace opscope
