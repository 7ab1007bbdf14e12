#pragma once

#include "base/progress.h"
#include "query/measured_tree.h"
#include "query/rows/change.h"
#include "query/rows/row_rules.h"
#include "schedule/prediction.h"

namespace opscope {

using RowId = Id<struct RowTag>;

struct Row {
    NodeId node;
    RowId parent;
    /// One past the last row of its subtree.
    std::uint32_t end = 0;
    std::uint32_t depth = 0;
};

/// The answer to one query: the rows that are shown, in display order, the root first. In the op view a type's
/// total is cumulative: its self and that of all types after it.
struct Report : MeasuredTree {
    Options options;
    RowRules rules = rowRulesOf(*view, options);
    Column<RowId, Row> rows;
    /// Only if the options have what-ifs.
    std::optional<Prediction> prediction;

    static RowId root() { return RowId(0); }
    const Profile& profile() const { return index->profile(); }
    const ViewTree::Node& node(RowId row) const { return tree->nodes[rows[row].node]; }
    Figures self(RowId row) const { return figures.self[rows[row].node]; }
    Figures total(RowId row) const { return figures.total[rows[row].node]; }
    Figures weight(RowId row) const { return figures.weight(rows[row].node, view); }
    double value(const Figures& of, Figure figure) const { return figures.scale(of, figure); }
    double micros(const Figures& of) const { return value(of, Figure::Time); }
    /// Of the root's total, from 0 to 1.
    double share(const Figures& of, Figure figure = Figure::Time) const;
    /// Null unless wall time was asked for.
    const MeasureValues* wall() const { return figures.valuesOf(&wallMeasure()); }
    /// This needs wall time and a baseline.
    double wallChangeOf(NodeId of) const { return wall()->whole[of] - baseline->valuesOf(&wallMeasure())->whole[of]; }
    bool isSortedByWall() const { return options.orderBy == kWallKey || options.orderBy == kWallChangeKey; }
    /// How large the row is drawn, in microseconds: its wall time if the report is sorted by that, else its time.
    double size(RowId row) const;

    std::string name(RowId row) const;
    /// The name for people: a scope's last part, a frame's function, a kernel without its template arguments.
    std::string shortName(RowId row) const;
    std::vector<RowId> children(RowId row) const;
    /// The accounted ops of the row and of all below it, shown or not.
    std::vector<OpId> opsBelow(RowId row) const;
    /// The innermost shown row that holds the op; none if only the root does.
    RowId rowOf(OpId op) const;
    /// Stays the same for a row from one report to the next.
    std::size_t identity(RowId row) const;
    /// How much of the root's time the shown rows hold themselves or below them, from 0 to 1.
    double shownShare() const;
    /// How many rows there would be below the root if nothing were hidden.
    std::int64_t possibleRowCount() const;
    /// Whether a row at the deepest level that the options allow has nodes below it.
    bool isCutByDepth() const;

    /// These need a baseline.
    Change change(RowId row) const { return changeOf(rows[row].node); }
    double baselineMicros(RowId row) const;
    Change changeOf(NodeId of) const;

    /// The runs of the row and of all below it, in any step. The view's rows must be runs.
    std::vector<SliceId> slicesBelow(RowId row) const;
    /// The innermost shown row at or above `node`; none if that is the root.
    RowId rowAbove(NodeId node) const;

    /// Sets in name order, of the node's own accounted ops. `withBlank` lists "" for an op with no device.
    std::vector<std::string_view> devicesOf(NodeId of, bool withBlank = false) const;
    std::vector<std::string_view> typesOf(NodeId of) const;
};

/// Filters and sorts. Throws `UsageError` for a bad regex, and `Cancelled`.
Report selectRows(MeasuredTree measured, const Options& options, const Progress& progress);

} // namespace opscope
