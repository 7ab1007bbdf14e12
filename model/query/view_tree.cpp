#include "query/view_tree.h"

#include <numeric>

namespace opscope {

std::string_view ViewTree::name(const Profile& profile, NodeId node, std::string& scratch) const
{
    if (nodes[node].label)
        return labels[nodes[node].label];
    profile.writeName(nodes[node].path, scratch);
    return scratch;
}

TreeBuilder::TreeBuilder()
{
    add({.label = label(kRootName)});
}

ViewTree TreeBuilder::finish()
{
    const std::size_t count = m_nodes.size();
    Column<NodeId, std::uint32_t> sizes(count, 1);
    for (NodeId node(count - 1); node != root(); --node.index)
        sizes[m_nodes[node].parent] += sizes[node];

    m_places.assign(count, root());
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

    auto& starts = m_tree.memberStarts;
    starts.assign(count + 2, 0);
    for (const auto& member : m_members)
        ++starts[m_places[member.first].index + 2];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    m_tree.members.resize(m_members.size());
    for (const auto& member : m_members)
        m_tree.members[starts[m_places[member.first].index + 1]++] = member.second;
    return std::move(m_tree);
}

} // namespace opscope
