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
    /// The row's subtree ends just before the row with this index.
    std::uint32_t end = 0;
    std::uint32_t depth = 0;
};

/// Holds the answer to one query: the rows that are shown, in display order, with the root first. In the op view a
/// type's total is cumulative, which means that it is its self plus that of all types after it.
struct Report : MeasuredTree {
    Options options;
    RowRules rules = rowRulesOf(*view, options);
    Column<RowId, Row> rows;
    /// There is a prediction only if the options have what-ifs.
    std::optional<Prediction> prediction;

    static RowId root() { return RowId(0); }
    const Profile& profile() const { return index->profile(); }
    const ViewTree::Node& node(RowId row) const { return tree->nodes[rows[row].node]; }
    Figures self(RowId row) const { return figures.self[rows[row].node]; }
    Figures total(RowId row) const { return figures.total[rows[row].node]; }
    Figures weight(RowId row) const { return figures.weight(rows[row].node, view); }
    double value(const Figures& of, Figure figure) const { return figures.scale(of, figure); }
    double micros(const Figures& of) const { return value(of, Figure::Time); }
    /// Returns the figure's share of the root's total, from 0 to 1.
    double share(const Figures& of, Figure figure = Figure::Time) const;
    /// Returns the wall times of the nodes, or null if wall time was not asked for.
    const MeasureValues* wall() const { return figures.valuesOf(&wallMeasure()); }
    /// Returns by how many microseconds the wall time of a node has changed. The report must have wall
    /// time and a baseline.
    double wallChangeOf(NodeId of) const { return wall()->whole[of] - baseline->valuesOf(&wallMeasure())->whole[of]; }
    bool isSortedByWall() const { return options.orderBy == kWallKey || options.orderBy == kWallChangeKey; }
    /// Returns how large the row is drawn, in microseconds. That is its wall time if the report is sorted by wall time,
    /// and its time otherwise.
    double size(RowId row) const;

    std::string name(RowId row) const;
    /// Returns the name for people: a scope's last part, a frame's function, or a kernel without its
    /// template arguments.
    std::string shortName(RowId row) const;
    std::vector<RowId> children(RowId row) const;
    /// Returns the accounted ops of the row and of all below it, whether they are shown or not.
    std::vector<OpId> opsBelow(RowId row) const;
    /// Returns the innermost shown row that holds the op, or none if only the root does.
    RowId rowOf(OpId op) const;
    /// Returns a hash that stays the same for a row from one report to the next.
    std::size_t identity(RowId row) const;
    /// Returns the share of the root's time that is in the shown rows or below them, from 0 to 1.
    double shownShare() const;
    /// Returns how many rows there would be below the root if nothing were hidden.
    std::int64_t possibleRowCount() const;
    /// Says whether a row at the deepest level that the options allow has nodes below it.
    bool isCutByDepth() const;

    /// `change`, `baselineMicros` and `changeOf` may be called only on a report that has a baseline.
    Change change(RowId row) const { return changeOf(rows[row].node); }
    double baselineMicros(RowId row) const;
    Change changeOf(NodeId of) const;
    /// Returns the change in the row's wall time, which the report must have.
    Change wallChange(RowId row) const;

    /// Returns the slices of the row and of all below it, in any step. The view's rows must be slices.
    std::vector<SliceId> slicesBelow(RowId row) const;
    /// Returns the innermost shown row at or above `node`, or none if that is the root.
    RowId rowAbove(NodeId node) const;

    /// `devicesOf` and `typesOf` return the distinct devices and types of the node's own accounted ops, in name order.
    /// `withBlank` lists "" for an op with no device.
    std::vector<std::string_view> devicesOf(NodeId of, bool withBlank = false) const;
    std::vector<std::string_view> typesOf(NodeId of) const;
};

/// Filters and sorts the nodes into the rows of a report. Throws `UsageError` for a bad regex, and `Cancelled`.
Report selectRows(MeasuredTree measured, const Options& options, const Progress& progress);

} // namespace opscope
