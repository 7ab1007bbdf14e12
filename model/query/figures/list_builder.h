#pragma once

#include "query/measured_tree.h"

#include <absl/container/flat_hash_map.h>

namespace opscope {

/// Builds the tree of a list view, whose rows are split into groups, together with its figures.
class ListBuilder {
public:
    ListBuilder(MeasuredTree& measured, const Period& period, const Progress& progress);

    /// Adds a row below the root. Add rows in their natural order. A row that `place` and `count` fill starts
    /// with no figures.
    NodeId addRow(std::string_view name, const Figures& figures = {});
    /// Returns the group below `row` with this name or path, and adds it if it is new.
    NodeId group(NodeId row, std::string_view name);
    NodeId group(NodeId row, PathId path);

    void addMember(NodeId node, OpId op) { m_tree.addMember(node, op); }
    void addFigures(NodeId node, const Figures& figures) { m_self[node] += figures; }
    /// Records that `node` is the innermost one that holds `slice`.
    void place(SliceId slice, NodeId node);
    /// Adds `ticks` of a slice to `node`, and makes the slice's op a member. Only times and counts are known
    /// for a single slice.
    void count(NodeId node, SliceId slice, Ticks ticks, bool countsAsRun);

    /// Gives the tree and its own figures to `measured`. A node is accounted if it has the figures of any op.
    void finish();

private:
    /// Holds the figures of one op's slices in one node. They are kept apart since tfprof takes each op's
    /// mean on its own.
    struct Part {
        NodeId node;
        OpId op;
        Figures figures;
    };

    NodeId findOrAdd(const ViewTree::Node& group);

    MeasuredTree& m_measured;
    const Profile& m_profile;
    const Period& m_period;
    const Progress& m_progress;
    TreeBuilder m_tree;
    Column<NodeId, Figures> m_self;
    Column<NodeId, std::vector<StringId>> m_devices;
    absl::flat_hash_map<std::tuple<NodeId, StringId, PathId>, NodeId> m_groups;
    std::vector<Part> m_parts;
    absl::flat_hash_map<std::pair<NodeId, OpId>, std::size_t> m_positionOfPart;
};

} // namespace opscope
