#include "query/views/merged_repeats.h"

#include "base/text.h"
#include "query/views/repeat_names.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

#include <algorithm>
#include <deque>

namespace opscope {
namespace {

/// Returns the finished tree, whose root has the old one's ops. `placeOfOld` has the node that `builder` was given for
/// each node of `old`.
ViewTree finishAsCopyOf(const ViewTree& old, const Column<NodeId, NodeId>& placeOfOld, TreeBuilder& builder)
{
    for (const OpId op : old.membersOf(ViewTree::root()))
        builder.addMember(ViewTree::root(), op);
    ViewTree tree = builder.finish();
    for (const NodeId node : old.nodeOfStack)
        tree.nodeOfStack.push_back(builder.placeOf(placeOfOld[node]));
    return tree;
}

/// Returns the tree with a node for each place in a replay, below the node that holds that replay's ops.
ViewTree withPlacesInReplays(const Profile& profile, const ViewTree& old, const Progress& progress)
{
    const bool hasScopes =
        std::ranges::any_of(old.nodes, [](const ViewTree::Node& node) { return static_cast<bool>(node.path); });
    const auto isReplayed = [&](OpId op) { return static_cast<bool>(profile.ops[op].placeInReplay); };
    TreeBuilder builder(progress);
    Column<NodeId, NodeId> copies(old.nodes.size(), ViewTree::root());
    absl::flat_hash_map<std::pair<NodeId, StringId>, NodeId> places;
    const auto nodeOfPlace = [&](NodeId parent, PathId place) {
        for (const PathId part : {profile.paths[place].parent, place}) {
            if (!part)
                continue;
            const StringId label = builder.label(profile.strings[profile.paths[part].part]);
            NodeId& node = places[{parent, label}];
            if (!node)
                node = builder.add({.parent = parent, .label = label, .isPart = hasScopes});
            parent = node;
        }
        return parent;
    };

    for (NodeId id(1); id.index < old.nodes.size(); ++id.index) {
        ViewTree::Node node = old.nodes[id];
        node.parent = copies[node.parent];
        node.label = builder.label(old.labels[node.label]);
        // A kernel that no op has launched has a scope of its own, and its layer belongs above that.
        const std::span<const OpId> members = old.membersOf(id);
        const bool isKernel = node.path && !members.empty() && profile.isUnattributed(members.front());
        const bool isReplaced = isKernel && std::ranges::all_of(members, isReplayed);
        copies[id] = isReplaced ? node.parent : builder.add(node);
        for (const OpId op : members) {
            const NodeId above = isKernel ? node.parent : copies[id];
            builder.addMember(isReplayed(op) ? nodeOfPlace(above, profile.ops[op].placeInReplay) : copies[id], op);
        }
    }
    return finishAsCopyOf(old, copies, builder);
}

/// Builds a tree in which siblings with one pattern are one node. Each of its nodes stands for some old ones.
class RepeatMerger {
public:
    RepeatMerger(const Profile& profile, const ViewTree& old, bool listsRepeats, const Progress& progress)
        : m_profile(profile), m_old(old), m_listsRepeats(listsRepeats), m_builder(progress),
          m_placeOfOld(old.nodes.size(), ViewTree::root())
    {
    }

    ViewTree merge()
    {
        m_pending.push_back({ViewTree::root(), {ViewTree::root()}});
        for (; !m_pending.empty(); m_pending.pop_front()) {
            for (const Siblings& alike : alikeChildrenOf(m_pending.front().old))
                addNodeFor(alike, m_pending.front().node);
        }
        ViewTree tree = finishAsCopyOf(m_old, m_placeOfOld, m_builder);
        tree.repeats = std::move(m_repeats);
        for (ViewTree::Repeat& repeat : tree.repeats)
            repeat.merged = m_builder.placeOf(repeat.merged);
        return tree;
    }

private:
    /// Holds the children with one pattern. There is a list for each of the merged parents that has any.
    using Siblings = std::vector<std::vector<NodeId>>;

    struct Merged {
        NodeId node;
        std::vector<NodeId> old;
    };

    std::string_view lastPartOf(NodeId node) const
    {
        const PathId path = m_old.nodes[node].path;
        return path ? m_profile.strings[m_profile.paths[path].part] : m_old.labels[m_old.nodes[node].label];
    }

    /// Says whether the node stands for a kernel, whose numbers are the sizes of its tiles and the like.
    bool isKernel(NodeId node) const
    {
        const std::span<const OpId> members = m_old.membersOf(node);
        return !members.empty() && !m_old.nodes[node].frame &&
               (m_profile.ops[members.front()].placeInReplay || m_profile.isUnattributed(members.front()));
    }

    std::string keyOf(NodeId id) const
    {
        const ViewTree::Node& node = m_old.nodes[id];
        if (node.frame) {
            // Two lines of one function are no repeats, but functions such as `layer1` and `layer2` are.
            const Frame& frame = m_profile.frames[node.frame];
            const std::string_view function = m_profile.strings[frame.function];
            const std::string pattern = patternOfRepeats(function);
            const bool isNumbered = !pattern.empty() && pattern != function;
            return fmt::format("{}\n{}\n{}\n{}", node.gradient, patternOfRepeats(m_profile.strings[frame.file]),
                               isNumbered ? pattern : function, isNumbered ? -1 : frame.line);
        }
        const std::string pattern = isKernel(id) ? "" : patternOfRepeats(lastPartOf(id));
        return pattern.empty() ? fmt::format("={}", lastPartOf(id)) : "~" + pattern;
    }

    /// Returns the children of all `parents`, gathered by their patterns in the order in which those first occur.
    std::vector<Siblings> alikeChildrenOf(const std::vector<NodeId>& parents)
    {
        std::vector<Siblings> groups;
        absl::flat_hash_map<std::string, std::size_t> groupOfKey;
        for (const NodeId parent : parents) {
            for (NodeId child(parent.index + 1); child.index < m_old.nodes[parent].end;
                 child = NodeId(m_old.nodes[child].end)) {
                const auto [entry, isNew] = groupOfKey.try_emplace(keyOf(child), groups.size());
                Siblings& alike = isNew ? groups.emplace_back() : groups[entry->second];
                if (alike.empty() || m_old.nodes[alike.back().back()].parent != parent)
                    alike.emplace_back();
                alike.back().push_back(child);
            }
        }
        for (Siblings& alike : groups) {
            for (std::vector<NodeId>& ofParent : alike)
                std::ranges::stable_sort(
                    ofParent, [&](NodeId a, NodeId b) { return text::naturalLess(lastPartOf(a), lastPartOf(b)); });
        }
        return groups;
    }

    std::string nameOf(const std::vector<NodeId>& nodes) const
    {
        std::vector<std::string> names;
        for (const NodeId node : nodes)
            names.emplace_back(lastPartOf(node));
        return names.size() == 1 ? names.front() : nameOfRepeats(names);
    }

    /// Adds a node that stands for `old`, and has their ops unless it only lists them.
    NodeId add(const std::vector<NodeId>& old, NodeId parent, bool listsThem)
    {
        ViewTree::Node node = m_old.nodes[old.front()];
        node.parent = parent;
        node.listsRepeats = listsThem;
        const bool isSum = old.size() > 1 || m_standsForSeveral[parent] != 0;
        if (isSum) {
            const std::string name = nameOf(old);
            node.isPart = node.isPart || node.path;
            node.path = {};
            node.frame = name == lastPartOf(old.front()) ? node.frame : FrameId();
            node.label = m_builder.label(name);
            node.needsTime = std::ranges::all_of(old, [&](NodeId each) { return m_old.nodes[each].needsTime; });
        } else {
            node.label = m_builder.label(m_old.labels[node.label]);
        }
        const NodeId added = m_builder.add(node);
        m_standsForSeveral.push_back(isSum && !listsThem ? 1 : 0);
        if (listsThem)
            return added;
        for (const NodeId each : old) {
            m_placeOfOld[each] = added;
            for (const OpId op : m_old.membersOf(each))
                m_builder.addMember(added, op);
        }
        m_pending.push_back({added, old});
        return added;
    }

    void addNodeFor(const Siblings& alike, NodeId parent)
    {
        // Where the parents were merged, the first sibling of each makes the first repeat, and so on.
        std::vector<NodeId> all;
        std::vector<std::vector<NodeId>> repeats;
        for (const std::vector<NodeId>& ofParent : alike) {
            all.insert(all.end(), ofParent.begin(), ofParent.end());
            repeats.resize(std::max(repeats.size(), ofParent.size()));
            for (std::size_t position = 0; position < ofParent.size(); ++position)
                repeats[position].push_back(ofParent[position]);
        }
        const bool listsThem = m_listsRepeats && repeats.size() > 1;
        const NodeId merged = add(all, parent, listsThem);
        if (repeats.size() == 1)
            return;
        for (const std::vector<NodeId>& repeat : repeats) {
            if (listsThem)
                add(repeat, merged, false);
            m_repeats.push_back({merged, m_builder.label(lastPartOf(repeat.front()))});
            for (const NodeId each : repeat)
                std::ranges::copy(m_old.membersBelow(each), std::back_inserter(m_repeats.back().ops));
        }
    }

    const Profile& m_profile;
    const ViewTree& m_old;
    bool m_listsRepeats;
    TreeBuilder m_builder;
    Column<NodeId, NodeId> m_placeOfOld;
    /// Says for each added node whether it or one above it sums several old ones, so that no path names it.
    Column<NodeId, std::uint8_t> m_standsForSeveral = Column<NodeId, std::uint8_t>(1);
    /// Holds the added nodes whose children are still to be added.
    std::deque<Merged> m_pending;
    std::vector<ViewTree::Repeat> m_repeats;
};

} // namespace

std::shared_ptr<const ViewTree> cachedTreeWithRepeats(const ProfileIndex& index, const std::string& key,
                                                      const Options& options, const Progress& progress,
                                                      const std::function<ViewTree()>& build)
{
    std::shared_ptr<const ViewTree> plain = cachedTree(index, key, build);
    if (!options.mergeRepeats)
        return plain;
    return cachedTree(index, fmt::format("{} merged {}", key, options.openRepeats), [&] {
        const Profile& profile = index.profile();
        if (std::ranges::none_of(profile.ops, [](const Op& op) { return static_cast<bool>(op.placeInReplay); }))
            return RepeatMerger(profile, *plain, options.openRepeats, progress).merge();
        return RepeatMerger(profile, withPlacesInReplays(profile, *plain, progress), options.openRepeats, progress)
            .merge();
    });
}

} // namespace opscope
