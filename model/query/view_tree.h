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

/// Holds the shape of one view, before any figure or filter. The nodes are in pre-order from the root, and siblings are
/// in their natural order, which is the order in which the view added them.
struct ViewTree {
    struct Node {
        NodeId parent;
        /// The node's subtree ends just before the node with this index.
        std::uint32_t end = 0;
        /// The label is a string in `labels`. A node without one is named by its path.
        StringId label;
        PathId path;
        FrameId frame;
        bool gradient = false;
        /// A node that needs time has no ops, and is listed only in a report that gives it time or memory of its own.
        bool needsTime = false;
        /// The label is then only the last part of a name that starts with that of the scope above.
        bool isPart = false;
        /// The node then has repeats as its children, and is no part of their names.
        bool listsRepeats = false;
    };

    /// Describes one of the siblings that a node was merged from.
    struct Repeat {
        NodeId merged;
        /// The sibling's own name, which is a string in `labels`.
        StringId name;
        /// The ops of the sibling and of all below it.
        std::vector<OpId> ops;
    };

    Column<NodeId, Node> nodes;
    StringPool labels;
    /// If this tree has borrowed another tree's labels, it keeps that tree alive here. The lender is null otherwise.
    std::shared_ptr<const ViewTree> lender;
    Groups<NodeId, OpId> members;
    /// Each stack of the `CallTree` has its node here. Only the code view of a recording with Python
    /// frames fills this in.
    Column<StackId, NodeId> nodeOfStack;
    /// Only a tree with merged repeats has these. Those of one node follow each other.
    std::vector<Repeat> repeats;

    static NodeId root() { return NodeId(0); }
    /// Says whether `node`, which may be none, is `top` or lies below it.
    bool holds(NodeId top, NodeId node) const { return top.index <= node.index && node.index < nodes[top].end; }
    std::span<const OpId> membersOf(NodeId node) const { return members[node]; }
    std::span<const OpId> membersBelow(NodeId node) const
    {
        return members[IdRange<NodeId>{node.index, nodes[node].end}];
    }
    /// Returns the node above `node` whose name that of `node` goes on from.
    NodeId scopeAbove(NodeId node) const
    {
        const NodeId parent = nodes[node].parent;
        return nodes[parent].listsRepeats ? nodes[parent].parent : parent;
    }
    /// Returns the node's full name. The result may point into `scratch`.
    std::string_view name(const Profile& profile, NodeId node, std::string& scratch) const;
};

/// Builds a `ViewTree`. Nodes may be added in any order in which a parent comes before its children, and siblings come
/// in their natural order.
class TreeBuilder {
public:
    /// Adding a node or a member throws `Cancelled` once `progress` has been stopped.
    explicit TreeBuilder(const Progress& progress);

    StringId label(std::string_view text) { return m_tree.labels.intern(text); }
    /// Returns a label that refers to `text` without copying it. The text must belong to the profile or to the
    /// tree's `lender`.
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
    /// Returns the id in the finished tree of a node that `add` returned. Call it after `finish`.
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
