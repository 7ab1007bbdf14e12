#include "query/rows/report.h"

#include "profile/frames.h"

#include <algorithm>
#include <cmath>

namespace opscope {
namespace {

std::vector<std::string_view> sortedNames(const Profile& profile, std::vector<StringId> ids)
{
    std::sort(ids.begin(), ids.end());
    ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
    std::vector<std::string_view> names;
    names.reserve(ids.size());
    for (const StringId id : ids)
        names.push_back(profile.strings[id]);
    std::sort(names.begin(), names.end());
    return names;
}

/// Adds `id` unless it is among the last few. Members mostly repeat their neighbours, so this keeps the list short.
void addUnlessRecent(std::vector<StringId>& ids, StringId id)
{
    const auto recent = ids.end() - std::min<std::ptrdiff_t>(8, ids.end() - ids.begin());
    if (std::find(recent, ids.end(), id) == ids.end())
        ids.push_back(id);
}

} // namespace

double Report::share(const Figures& of, Figure figure) const
{
    const std::int64_t whole = figures.total.at(ViewTree::root(), figure);
    return whole == 0 ? 0 : static_cast<double>(of[figure]) / static_cast<double>(whole);
}

double Report::size(RowId row) const
{
    const double wallMicros = isSortedByWall() && wall() != nullptr ? wall()->whole[rows[row].node] : NAN;
    return std::isnan(wallMicros) ? micros(weight(row)) : wallMicros;
}

std::string Report::name(RowId row) const
{
    std::string scratch;
    return std::string(tree->name(profile(), rows[row].node, scratch));
}

std::string Report::shortName(RowId row) const
{
    const ViewTree::Node& shown = node(row);
    if (shown.frame) {
        const std::string_view function = profile().strings[profile().frames[shown.frame].function];
        return (function.empty() ? placeOf(profile(), shown.frame) : std::string(function))
            .append(shown.gradient ? kGradientSuffix : "");
    }
    if (!view->aliases.empty() && rows[row].depth == 1) {
        if (const std::string_view alias = textOf(rows[row].node, measureWithKey(view->aliases.front()));
            !alias.empty())
            return std::string(alias);
    }
    std::string whole = name(row);
    if (!view->hasScopes || rows[row].depth < 2)
        return whole;
    const RowId parent = rows[row].parent;
    const std::string parentScope = name(node(parent).listsRepeats ? rows[parent].parent : parent) + "/";
    return whole.starts_with(parentScope) ? whole.substr(parentScope.size()) : whole;
}

std::vector<RowId> Report::children(RowId row) const
{
    std::vector<RowId> result;
    for (RowId child(row.index + 1); child.index < rows[row].end; child = RowId(rows[child].end))
        result.push_back(child);
    return result;
}

std::vector<OpId> Report::opsBelow(RowId row) const
{
    std::vector<OpId> ops;
    for (const OpId op : view->isList() ? tree->membersOf(rows[row].node) : tree->membersBelow(rows[row].node)) {
        if (accounting->counts(op))
            ops.push_back(op);
    }
    return ops;
}

RowId Report::rowOf(OpId op) const
{
    // In the op view an op is a member of its type, and then of its groups.
    const std::vector<OpId>& members = tree->members.all();
    const auto member = std::find(members.rbegin(), members.rend(), op);
    if (member == members.rend())
        return {};
    return rowAbove(tree->members.keyAt(static_cast<std::size_t>(members.rend() - member - 1)));
}

RowId Report::rowAbove(NodeId node) const
{
    // The search goes down into a row that holds the node, and past any that does not.
    RowId found;
    std::uint32_t end = rows[root()].end;
    for (RowId row(1); row.index < end;) {
        if (tree->holds(rows[row].node, node)) {
            found = row;
            end = rows[row].end;
            ++row.index;
        } else {
            row = RowId(rows[row].end);
        }
    }
    return found;
}

std::vector<SliceId> Report::slicesBelow(RowId row) const
{
    std::vector<SliceId> slices;
    for (const SliceId slice : nodeOfSlice.ids()) {
        if (tree->holds(rows[row].node, nodeOfSlice[slice]))
            slices.push_back(slice);
    }
    return slices;
}

std::size_t Report::identity(RowId row) const
{
    constexpr int kMostLevels = 64;
    std::size_t hash = 0;
    NodeId at = rows[row].node;
    for (const MeasureValues& values : figures.measured) {
        if (values.measure->identifiesRow)
            hash = hash * 1'000'003 + std::hash<std::string>()(values.spelling(at));
    }
    for (int level = 0; at && level < kMostLevels; at = tree->nodes[at].parent, ++level) {
        const ViewTree::Node& part = tree->nodes[at];
        hash =
            hash * 1'000'003 + (part.label ? std::hash<std::string_view>()(tree->labels[part.label]) : part.path.index);
    }
    return hash;
}

double Report::shownShare() const
{
    double sum = 0;
    for (const RowId top : children(root()))
        sum += share(weight(top));
    return sum;
}

std::int64_t Report::possibleRowCount() const
{
    // Going backwards, a node is known to be needed before its parent is looked at.
    Column<NodeId, std::uint8_t> isNeeded = accounted;
    std::int64_t count = 0;
    for (NodeId node(tree->nodes.size() - 1); node != ViewTree::root(); --node.index) {
        if (isNeeded[node] == 0 && tree->membersOf(node).empty())
            continue;
        isNeeded[tree->nodes[node].parent] = 1;
        ++count;
    }
    return count;
}

bool Report::isCutByDepth() const
{
    return std::ranges::any_of(rows, [&](const Row& row) {
        return row.depth + 1 >= options.maxDepth && tree->nodes[row.node].end > row.node.index + 1;
    });
}

double Report::baselineMicros(RowId row) const
{
    return baseline->scale(baseline->weight(rows[row].node, view), Figure::Time);
}

Change Report::changeOf(NodeId of) const
{
    const Figures now = figures.weight(of, view);
    const Figures before = baseline->weight(of, view);
    Change result = Change::between(baseline->scale(before, Figure::Time), figures.scale(now, Figure::Time));
    result.fromCountMicros = countChangeMicros[of];
    if (!noiseMicros.empty())
        result.noiseMicros = noiseMicros[of];
    if (now.ran() != before.ran())
        result.presence = now.ran() ? Change::Presence::New : Change::Presence::Gone;
    return result;
}

Change Report::wallChange(RowId row) const
{
    const NodeId of = rows[row].node;
    Change result = Change::between(baseline->valuesOf(&wallMeasure())->whole[of], wall()->whole[of]);
    if (!wallNoiseMicros.empty())
        result.noiseMicros = wallNoiseMicros[of];
    return result;
}

std::vector<std::string_view> Report::devicesOf(NodeId of, bool withBlank) const
{
    if (view->splitsOps())
        return sortedNames(profile(), devicesOfSlices[of]);
    std::vector<StringId> ids;
    for (const OpId op : tree->membersOf(of)) {
        if (!accounting->counts(op) && !rules.listsUncountedOps)
            continue;
        const auto devices = profile().list(profile().ops[op].devices);
        if (devices.empty() && withBlank)
            addUnlessRecent(ids, {});
        for (const StringId device : devices)
            addUnlessRecent(ids, device);
    }
    return sortedNames(profile(), ids);
}

std::vector<std::string_view> Report::typesOf(NodeId of) const
{
    std::vector<StringId> ids;
    for (const OpId id : tree->membersOf(of)) {
        const Op& op = profile().ops[id];
        if (!accounting->counts(id) && !rules.listsUncountedOps)
            continue;
        addUnlessRecent(ids, op.type);
        for (const ListId list : {op.devices, op.extraTypes}) {
            for (const StringId type : profile().list(list))
                addUnlessRecent(ids, type);
        }
    }
    return sortedNames(profile(), ids);
}

} // namespace opscope
