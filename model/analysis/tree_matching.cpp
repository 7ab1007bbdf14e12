#include "analysis/tree_matching.h"

#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace opscope {
namespace {

using Pair = MatchedTrees::Pair;

struct Child {
    NodeId node;
    std::string key;
    std::int32_t line = 0;
    /// The node on the other side.
    NodeId match;
};

/// What must be equal for frames to match, in the order in which it is tried.
enum class Pass : std::uint8_t { WholeFunction, SameText, SameLine };

std::string keyOf(const MeasuredTree& side, NodeId id, Pass pass)
{
    const Profile& profile = side.index->profile();
    const ViewTree::Node& node = side.tree->nodes[id];
    if (node.frame) {
        const Frame& frame = profile.frames[node.frame];
        return fmt::format("{}\n{}\n{}\n{}", node.gradient, text::baseName(profile.strings[frame.file]),
                           profile.strings[frame.function],
                           pass == Pass::SameLine ? std::to_string(frame.line)
                                                  : std::string(profile.strings[frame.source]));
    }
    std::string scratch;
    std::string key((side.view == &kScopeView || side.view == &kMemoryView) && node.path
                        ? profile.strings[profile.paths[node.path].part]
                        : side.tree->name(profile, id, scratch));
    for (const MeasureValues& values : side.figures.measured) {
        if (values.measure->identifiesRow)
            key.append("\n").append(values.spelling(id));
    }
    return key;
}

std::vector<Child> childrenOf(const MeasuredTree& side, NodeId parent)
{
    std::vector<Child> children;
    const auto& nodes = side.tree->nodes;
    for (NodeId node(parent.index + 1); parent && node.index < nodes[parent].end; node = NodeId(nodes[node].end))
        children.push_back({node, {}, nodes[node].frame ? side.index->profile().frames[nodes[node].frame].line : 0});
    return children;
}

std::vector<Child*> unmatched(const MeasuredTree& side, std::vector<Child>& children, Pass pass)
{
    std::vector<Child*> result;
    for (Child& child : children) {
        if (!child.match) {
            child.key = keyOf(side, child.node, pass);
            result.push_back(&child);
        }
    }
    std::sort(result.begin(), result.end(),
              [](const Child* a, const Child* b) { return std::tie(a->key, a->line) < std::tie(b->key, b->line); });
    return result;
}

/// Pairs children with equal keys in the order of their lines. In the first pass both sides must have equally many,
/// or the order says nothing.
void matchEqualKeys(const std::vector<Child*>& now, const std::vector<Child*>& before, Pass pass)
{
    const auto byKey = [](const Child* a, const Child* b) { return a->key < b->key; };
    for (auto first = now.begin(); first != now.end();) {
        const auto last = std::upper_bound(first, now.end(), *first, byKey);
        auto others = std::equal_range(before.begin(), before.end(), *first, byKey);
        const bool comparable = pass != Pass::WholeFunction || last - first == others.second - others.first;
        for (; comparable && first != last && others.first != others.second; ++first, ++others.first) {
            (*first)->match = (*others.first)->node;
            (*others.first)->match = (*first)->node;
        }
        first = last;
    }
}

} // namespace

MatchedTrees matchTrees(const MeasuredTree& now, const MeasuredTree& before, const Progress& progress)
{
    TreeBuilder builder(progress);
    Column<NodeId, Pair> pairs{{ViewTree::root(), ViewTree::root()}};
    std::string scratch;
    for (NodeId parent(0); parent.index < pairs.size(); ++parent.index) {
        std::vector<Child> nowChildren = childrenOf(now, pairs[parent].now);
        std::vector<Child> beforeChildren = childrenOf(before, pairs[parent].before);
        for (const Pass pass : {Pass::WholeFunction, Pass::SameLine, Pass::SameText})
            matchEqualKeys(unmatched(now, nowChildren, pass), unmatched(before, beforeChildren, pass), pass);
        for (const Child& child : nowChildren) {
            ViewTree::Node node = now.tree->nodes[child.node];
            node.parent = parent;
            node.label = builder.label(now.tree->labels[node.label]);
            const NodeId added = builder.add(node);
            pairs.push_back({child.node, child.match});
            for (const OpId op : now.tree->membersOf(child.node))
                builder.addMember(added, op);
        }
        for (const Child& child : beforeChildren) {
            if (child.match)
                continue;
            builder.add({.parent = parent,
                         .label = builder.label(before.tree->name(before.index->profile(), child.node, scratch)),
                         .gradient = before.tree->nodes[child.node].gradient});
            pairs.push_back({{}, child.node});
        }
    }
    MatchedTrees matched{std::make_shared<const ViewTree>(builder.finish()), Column<NodeId, Pair>(pairs.size())};
    for (const NodeId added : pairs.ids())
        matched.pairs[builder.placeOf(added)] = pairs[added];
    return matched;
}

} // namespace opscope
