#pragma once

#include "base/groups.h"
#include "base/progress.h"
#include "profile/frames.h"
#include "profile/profile.h"
#include "profile/profile_index.h"

#include <functional>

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
        /// It has no ops, and is listed only in a report that gives it time of its own.
        bool needsTime = false;
    };

    Column<NodeId, Node> nodes;
    StringPool labels;
    /// Another tree whose labels this one has borrowed; may be null.
    std::shared_ptr<const ViewTree> lender;
    Groups<NodeId, OpId> members;
    /// Only in the code view of a recording with Python frames: the node of each stack of its `CallTree`.
    Column<StackId, NodeId> nodeOfStack;

    static NodeId root() { return NodeId(0); }
    /// Whether `node`, which may be none, is `top` or lies below it.
    bool holds(NodeId top, NodeId node) const { return top.index <= node.index && node.index < nodes[top].end; }
    std::span<const OpId> membersOf(NodeId node) const { return members[node]; }
    std::span<const OpId> membersBelow(NodeId node) const
    {
        return members[IdRange<NodeId>{node.index, nodes[node].end}];
    }
    /// The view may point into `scratch`.
    std::string_view name(const Profile& profile, NodeId node, std::string& scratch) const;
};

/// Takes nodes in any order in which a parent comes before its children, and siblings in natural order.
class TreeBuilder {
public:
    /// Adding throws `Cancelled` once `progress` has been stopped.
    explicit TreeBuilder(const Progress& progress);

    StringId label(std::string_view text) { return m_tree.labels.intern(text); }
    /// Saves a copy of text that belongs to the profile or to the tree's `lender`.
    StringId borrowedLabel(std::string_view text) { return m_tree.labels.borrow(text); }
    NodeId add(const ViewTree::Node& node)
    {
        m_progress.check();
        return m_nodes.add(node);
    }
    void addMember(NodeId node, OpId op)
    {
        m_progress.check();
        m_members.emplace_back(node, op);
    }
    ViewTree finish();
    /// After `finish`, where a node that `add` returned has ended up.
    NodeId placeOf(NodeId added) const { return m_places[added]; }

private:
    const Progress& m_progress;
    ViewTree m_tree;
    Column<NodeId, ViewTree::Node> m_nodes;
    Column<NodeId, NodeId> m_places;
    std::vector<std::pair<NodeId, OpId>> m_members;
};

/// Returns the tree that the index keeps under `key`. If `build` throws, nothing is kept and the next caller builds it.
std::shared_ptr<const ViewTree> cachedTree(const ProfileIndex& index, const std::string& key,
                                           const std::function<ViewTree()>& build);

} // namespace opscope
