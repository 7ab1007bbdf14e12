#include "query/view_tree.h"

namespace opscope {

std::string_view ViewTree::name(const Profile& profile, NodeId node, std::string& scratch) const
{
    if (nodes[node].label && !nodes[node].isPart)
        return labels[nodes[node].label];
    std::vector<StringId> parts;
    for (; nodes[node].isPart; node = scopeAbove(node))
        parts.push_back(nodes[node].label);
    if (nodes[node].label)
        scratch = node == root() ? "" : labels[nodes[node].label];
    else
        profile.writeName(nodes[node].path, scratch);
    for (auto part = parts.rbegin(); part != parts.rend(); ++part)
        scratch.append(node == root() && part == parts.rbegin() ? "" : "/").append(labels[*part]);
    return scratch;
}

TreeBuilder::TreeBuilder(const Progress& progress) : m_progress(progress)
{
    add({.label = label(kRootName)});
}

ViewTree TreeBuilder::finish()
{
    const std::size_t count = m_nodes.size();
    Column<NodeId, std::uint32_t> sizes(count, 1);
    for (NodeId node(count - 1); node != ViewTree::root(); --node.index)
        sizes[m_nodes[node].parent] += sizes[node];

    m_places.assign(count, ViewTree::root());
    m_tree.nodes.resize(count);
    Column<NodeId, std::uint32_t> nextChild(count, 1);
    for (const NodeId added : m_nodes.ids()) {
        ViewTree::Node node = m_nodes[added];
        if (node.parent) {
            m_places[added] = NodeId(nextChild[node.parent]);
            nextChild[node.parent] += sizes[added];
            nextChild[added] = m_places[added].index + 1;
            node.parent = m_places[node.parent];
        }
        node.end = m_places[added].index + sizes[added];
        m_tree.nodes[m_places[added]] = node;
    }

    m_tree.members = Groups<NodeId, OpId>(count, [&](auto add) {
        for (const auto& member : m_members)
            add(m_places[member.first], member.second);
    });
    m_nodes = decltype(m_nodes)();
    m_members = decltype(m_members)();
    return std::move(m_tree);
}

std::shared_ptr<const ViewTree> cachedTree(const ProfileIndex& index, const std::string& key,
                                           const std::function<ViewTree()>& build)
{
    struct Trees {
        mutable std::mutex mutex;
        mutable std::map<std::string, std::shared_ptr<const ViewTree>> byKey;
    };
    const auto& trees = index.cached<Trees>([] { return Trees(); });
    const std::lock_guard lock(trees.mutex);
    std::shared_ptr<const ViewTree>& tree = trees.byKey[key];
    if (!tree)
        tree = std::make_shared<const ViewTree>(build());
    return tree;
}

} // namespace opscope
