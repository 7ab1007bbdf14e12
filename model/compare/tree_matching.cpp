#include "compare/tree_matching.h"

#include "base/memo.h"
#include "base/text.h"
#include "query/views/repeat_names.h"
#include "schedule/prediction.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace opscope {
namespace {

using Pair = MatchedTrees::Pair;

struct Child {
    NodeId node;
    std::int32_t line = 0;
    /// The matching node on the other side. It is none until one is found.
    NodeId match;
};

/// Says what must be equal for frames to match, besides their file and function. `WholeFunction` asks for the source
/// text and for equally many such frames on both sides. It is tried first, then `SameLine`, and then `SameText`. Where
/// repeats are merged, `SamePattern` comes last, and matches a row of several repeats to one that is alone.
enum class Pass : std::uint8_t { WholeFunction, SameText, SameLine, SamePattern };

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
    std::string key(side.view->hasScopes && node.path ? profile.strings[profile.paths[node.path].part]
                    : node.isPart                     ? side.tree->labels[node.label]
                                                      : side.tree->name(profile, id, scratch));
    if (pass == Pass::SamePattern) {
        std::ranges::replace(key, '*', '0');
        if (std::string pattern = patternOfRepeats(key); !pattern.empty())
            key = std::move(pattern);
    }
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
        children.push_back({node, nodes[node].frame ? side.index->profile().frames[nodes[node].frame].line : 0});
    return children;
}

/// Refers to a child that still needs a match. A view may have a million rows, so the hash of its key stands for the
/// key.
struct Unmatched {
    std::size_t keyHash = 0;
    Child* child = nullptr;
};

/// Returns the children that have no match yet. Those with equal keys come together, in the order of their lines.
std::vector<Unmatched> unmatched(const MeasuredTree& side, std::vector<Child>& children, Pass pass)
{
    std::vector<Unmatched> candidates;
    for (Child& child : children) {
        if (!child.match)
            candidates.push_back({std::hash<std::string>()(keyOf(side, child.node, pass)), &child});
    }
    std::sort(candidates.begin(), candidates.end(), [](const Unmatched& a, const Unmatched& b) {
        if (a.keyHash != b.keyHash)
            return a.keyHash < b.keyHash;
        return std::tie(a.child->line, a.child->node.index) < std::tie(b.child->line, b.child->node.index);
    });
    return candidates;
}

/// Takes the candidates with this hash off the front of `rest`, together with any before them.
std::span<const Unmatched> takeWithHash(std::span<const Unmatched>& rest, std::size_t keyHash)
{
    while (!rest.empty() && rest.front().keyHash < keyHash)
        rest = rest.subspan(1);
    std::size_t count = 0;
    while (count < rest.size() && rest[count].keyHash == keyHash)
        ++count;
    return std::exchange(rest, rest.subspan(count)).first(count);
}

/// Holds the children of one node on one side.
struct Siblings {
    const MeasuredTree& side;
    std::vector<Child> children;
};

/// Pairs children with equal keys in the order of their lines. In the first pass both sides must have equally many,
/// or the order says nothing.
void matchEqualKeys(Siblings& now, Siblings& before, Pass pass)
{
    const std::vector<Unmatched> allNow = unmatched(now.side, now.children, pass);
    const std::vector<Unmatched> allBefore = unmatched(before.side, before.children, pass);
    std::span<const Unmatched> restBefore = allBefore;
    for (std::span<const Unmatched> restNow = allNow; !restNow.empty();) {
        const std::size_t keyHash = restNow.front().keyHash;
        const std::span<const Unmatched> own = takeWithHash(restNow, keyHash);
        const std::span<const Unmatched> others = takeWithHash(restBefore, keyHash);
        if (pass == Pass::WholeFunction && own.size() != others.size())
            continue;
        for (std::size_t i = 0; i < std::min(own.size(), others.size()); ++i) {
            Child& child = *own[i].child;
            Child& other = *others[i].child;
            if (keyOf(now.side, child.node, pass) == keyOf(before.side, other.node, pass)) {
                child.match = other.node;
                other.match = child.node;
            }
        }
    }
}

} // namespace

MatchedTrees matchTrees(const MeasuredTree& now, const MeasuredTree& before, const Progress& progress)
{
    TreeBuilder builder(progress);
    Column<NodeId, Pair> pairs{{ViewTree::root(), ViewTree::root()}};
    Memo<StringId, StringId> labels;
    std::string scratch;
    for (NodeId parent(0); parent.index < pairs.size(); ++parent.index) {
        Siblings ofNow{now, childrenOf(now, pairs[parent].now)};
        Siblings ofBefore{before, childrenOf(before, pairs[parent].before)};
        for (const Pass pass : {Pass::WholeFunction, Pass::SameLine, Pass::SameText})
            matchEqualKeys(ofNow, ofBefore, pass);
        if (!now.tree->repeats.empty() || !before.tree->repeats.empty())
            matchEqualKeys(ofNow, ofBefore, Pass::SamePattern);
        for (const Child& child : ofNow.children) {
            ViewTree::Node node = now.tree->nodes[child.node];
            node.parent = parent;
            node.label = labels.get(node.label, [&] { return builder.borrowedLabel(now.tree->labels[node.label]); });
            const NodeId added = builder.add(node);
            pairs.push_back({child.node, child.match});
            for (const OpId op : now.tree->membersOf(child.node))
                builder.addMember(added, op);
        }
        for (const Child& child : ofBefore.children) {
            if (child.match)
                continue;
            builder.add({.parent = parent,
                         .label = builder.label(before.tree->name(before.index->profile(), child.node, scratch)),
                         .gradient = before.tree->nodes[child.node].gradient});
            pairs.push_back({{}, child.node});
        }
    }
    ViewTree tree = builder.finish();
    tree.lender = now.tree;
    MatchedTrees matched{std::make_shared<const ViewTree>(std::move(tree)), Column<NodeId, Pair>(pairs.size())};
    for (const NodeId added : pairs.ids())
        matched.pairs[builder.placeOf(added)] = pairs[added];
    return matched;
}

} // namespace opscope
