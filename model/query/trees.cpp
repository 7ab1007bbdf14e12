#include "query/trees.h"

#include <algorithm>

namespace opscope {
namespace {

/// Walks inputs depth first, and gives each op to the first consumer that reaches it.
class GraphWalk {
public:
    explicit GraphWalk(const Profile& profile) : m_profile(profile), m_placed(profile.ops.size()) {}

    bool placed(OpId op) const { return m_placed[op]; }
    void addTop(OpId top)
    {
        std::vector<std::pair<OpId, NodeId>> pending{{top, ViewTree::root()}};
        while (!pending.empty()) {
            const auto next = pending.back();
            pending.pop_back();
            if (m_placed[next.first])
                continue;
            m_placed[next.first] = true;
            const NodeId node = m_builder.add({.parent = next.second, .path = m_profile.ops[next.first].path});
            m_builder.addMember(node, next.first);
            const auto inputs = m_profile.inputsOf(next.first);
            for (auto input = inputs.rbegin(); input != inputs.rend(); ++input) {
                if (input->producer)
                    pending.emplace_back(input->producer, node);
            }
        }
    }
    ViewTree finish() { return m_builder.finish(); }

private:
    const Profile& m_profile;
    Column<OpId, bool> m_placed;
    TreeBuilder m_builder;
};

ViewTree buildFlatTree(const Profile& profile, const NameOrder& order)
{
    TreeBuilder builder;
    PathId path;
    NodeId node;
    for (const OpId op : order.ops) {
        if (std::exchange(path, profile.ops[op].path) != profile.ops[op].path)
            node = builder.add({.parent = ViewTree::root(), .path = path});
        builder.addMember(node, op);
    }
    return builder.finish();
}

} // namespace

ViewTree buildScopeTree(const Profile& profile, const NameOrder& order)
{
    Column<PathId, bool> used(profile.paths.size());
    for (const Op& op : profile.ops) {
        for (PathId path = op.path; path && !used[path]; path = profile.paths[path].parent)
            used[path] = true;
    }
    TreeBuilder builder;
    Column<PathId, NodeId> nodes(profile.paths.size());
    for (const PathId path : order.paths) {
        const PathId parent = profile.paths[path].parent;
        if (used[path])
            nodes[path] = builder.add({.parent = parent ? nodes[parent] : ViewTree::root(), .path = path});
    }
    for (const OpId op : profile.ops.ids())
        builder.addMember(nodes[profile.ops[op].path], op);
    return builder.finish();
}

ViewTree buildGraphTree(const Profile& profile, const NameOrder& order)
{
    if (profile.inputs.empty())
        return buildFlatTree(profile, order);
    Column<OpId, OpId> consumerOf(profile.ops.size());
    for (const OpId op : order.ops) {
        for (const Input& input : profile.inputsOf(op)) {
            if (input.producer && !consumerOf[input.producer])
                consumerOf[input.producer] = op;
        }
    }
    GraphWalk walk(profile);
    for (const OpId op : order.ops) {
        if (!consumerOf[op])
            walk.addTop(op);
    }
    // What is left feeds only cycles. Following consumers leads into one, which then gets a top-level row.
    Column<OpId, bool> passed(profile.ops.size());
    for (OpId op : order.ops) {
        if (walk.placed(op))
            continue;
        for (; !passed[op]; op = consumerOf[op])
            passed[op] = true;
        walk.addTop(op);
    }
    return walk.finish();
}

ViewTree buildTypeTree(const Profile& profile)
{
    Column<StringId, NodeId> nodes(profile.strings.size());
    std::vector<StringId> types;
    for (const Op& op : profile.ops) {
        if (!std::exchange(nodes[op.type], ViewTree::root()))
            types.push_back(op.type);
    }
    std::sort(types.begin(), types.end(),
              [&](StringId a, StringId b) { return profile.strings[a] < profile.strings[b]; });
    TreeBuilder builder;
    for (const StringId type : types)
        nodes[type] = builder.add({.parent = ViewTree::root(), .label = builder.label(profile.strings[type])});
    for (const OpId op : profile.ops.ids())
        builder.addMember(nodes[profile.ops[op].type], op);
    return builder.finish();
}

} // namespace opscope
