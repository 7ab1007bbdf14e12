#pragma once

#include "profile/profile.h"

namespace opscope {

using NodeId = Id<struct NodeTag>;

inline constexpr std::string_view kRootName = "_TFProfRoot";

/// The shape of one view, before any figure or filter. Nodes are in pre-order and natural order, from the root.
struct ViewTree {
    struct Node {
        NodeId parent;
        /// One past the last node of its subtree.
        std::uint32_t end = 0;
        /// In `labels`. A node without one is named by its path.
        StringId label;
        PathId path;
        FrameId frame;
        bool gradient = false;
    };

    Column<NodeId, Node> nodes;
    StringPool labels;
    std::vector<std::uint32_t> memberStarts;
    std::vector<OpId> members;

    std::span<const OpId> membersOf(NodeId node) const { return membersIn(node.index, node.index + 1); }
    std::span<const OpId> membersBelow(NodeId node) const { return membersIn(node.index, nodes[node].end); }
    /// The view may point into `scratch`.
    std::string_view name(const Profile& profile, NodeId node, std::string& scratch) const;

private:
    std::span<const OpId> membersIn(std::uint32_t first, std::uint32_t last) const
    {
        return std::span(members).subspan(memberStarts[first], memberStarts[last] - memberStarts[first]);
    }
};

/// Takes nodes in any order in which a parent comes before its children, and siblings in natural order.
class TreeBuilder {
public:
    TreeBuilder();

    static NodeId root() { return NodeId(0); }
    StringId label(std::string_view text) { return m_tree.labels.intern(text); }
    NodeId add(const ViewTree::Node& node) { return m_nodes.add(node); }
    void addMember(NodeId node, OpId op) { m_members.emplace_back(node, op); }
    ViewTree finish();
    /// After `finish`, where a node that `add` returned has ended up.
    NodeId placeOf(NodeId added) const { return m_places[added]; }

private:
    ViewTree m_tree;
    Column<NodeId, ViewTree::Node> m_nodes;
    Column<NodeId, NodeId> m_places;
    std::vector<std::pair<NodeId, OpId>> m_members;
};

} // namespace opscope
