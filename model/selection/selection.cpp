#include "selection/selection.h"

#include "base/regex_list.h"
#include "base/text.h"
#include "profile/frame_name.h"
#include "profile/frames.h"
#include "schedule/call_tree.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace opscope {

namespace {

OpId opWithMostTime(const Report& report, const std::vector<OpId>& ops)
{
    return ops.empty() ? OpId() : std::ranges::max(ops, {}, [&](OpId op) { return report.timeOf(op); });
}

OpId opWithMostTime(const Profile& profile, const std::vector<SliceId>& slices)
{
    Column<OpId, Ticks> times(profile.ops.size());
    OpId most;
    for (const SliceId slice : slices) {
        const OpId op = profile.slices.op[slice];
        times[op] += profile.slices.self[slice];
        if (!most || times[op] > times[most])
            most = op;
    }
    return most;
}

/// Returns the shown top-level row that has the most time of `ops`, or none if no row has any of their slices. The ops
/// in scopes below theirs count too, since `aten::linear` leaves its kernel to the `aten::addmm` inside it.
RowId rowWithMostSlicesOf(const Report& report, const std::vector<OpId>& ops)
{
    const Profile& profile = report.profile();
    Column<PathId, bool> isInside(profile.paths.size());
    for (const OpId op : ops)
        isInside[profile.ops[op].path] = true;
    for (const PathId path : profile.paths.ids()) {
        if (const PathId parent = profile.paths[path].parent; parent && isInside[parent])
            isInside[path] = true;
    }

    Column<NodeId, RowId> topRowOf(report.tree->nodes.size());
    for (const RowId top : report.children(Report::root())) {
        for (NodeId node = report.rows[top].node; node.index < report.node(top).end; ++node.index)
            topRowOf[node] = top;
    }
    Column<RowId, Ticks> times(report.rows.size());
    RowId most;
    for (const SliceId slice : report.nodeOfSlice.ids()) {
        const NodeId node = report.nodeOfSlice[slice];
        if (!node || !topRowOf[node] || !isInside[profile.ops[profile.slices.op[slice]].path])
            continue;
        const RowId row = topRowOf[node];
        times[row] += profile.slices.self[slice];
        if (!most || times[row] > times[most])
            most = row;
    }
    return most;
}

/// Gives `selection` the scope and the ops of a module's slice. Such a slice is not an op. It stands for the scope that
/// has the module's name and encloses the first op inside the slice.
void addScopeOfModule(const Profile& profile, SliceId slice, Selection& selection)
{
    const Slices& slices = profile.slices;
    const StringId name = profile.strings->find(text::after(profile.strings[slices.name[slice]], kModulePrefix));
    const std::uint32_t laneEnd = profile.lanes[slices.lane[slice]].slices.last;
    for (SliceId inner = slice;
         name && !selection.scope && inner.index < laneEnd && slices.start[inner] < slices.end(slice); ++inner.index) {
        PathId path = slices.isSummed(inner) ? profile.ops[slices.op[inner]].path : PathId();
        while (path && profile.paths[path].part != name)
            path = profile.paths[path].parent;
        selection.scope = path;
        selection.lead = path ? slices.op[inner] : OpId();
    }
    if (!selection.scope)
        return;

    Column<PathId, bool> isInside(profile.paths.size());
    for (const PathId path : profile.paths.ids())
        isInside[path] =
            path == selection.scope || (profile.paths[path].parent && isInside[profile.paths[path].parent]);
    std::vector<OpId> ops;
    for (const OpId op : profile.ops.ids()) {
        if (isInside[profile.ops[op].path])
            ops.push_back(op);
    }
    selection.ops = std::make_shared<const std::vector<OpId>>(std::move(ops));
}

std::vector<StackId> stacksBelow(const Report& report, RowId row)
{
    std::vector<StackId> stacks;
    for (const StackId stack : report.tree->nodeOfStack.ids()) {
        if (report.tree->holds(report.rows[row].node, report.tree->nodeOfStack[stack]))
            stacks.push_back(stack);
    }
    return stacks;
}

/// Returns the ids that `idsOf` lists for the rows. Those of several rows are sorted, and each is there once.
template <class IdsOf, class Ids = std::invoke_result_t<IdsOf, RowId>>
std::shared_ptr<const Ids> gathered(const std::vector<RowId>& rows, IdsOf idsOf)
{
    Ids all = idsOf(rows.front());
    for (const RowId row : std::span(rows).subspan(1))
        std::ranges::copy(idsOf(row), std::back_inserter(all));
    if (rows.size() > 1) {
        std::sort(all.begin(), all.end());
        all.erase(std::unique(all.begin(), all.end()), all.end());
    }
    return std::make_shared<const Ids>(std::move(all));
}

template <class Key>
Column<Key, bool> membersOf(const std::shared_ptr<const std::vector<Key>>& keys, std::size_t count)
{
    Column<Key, bool> isMember(count);
    for (const Key key : keys ? std::span(*keys) : std::span<const Key>())
        isMember[key] = true;
    return isMember;
}

RowId rowOfSlices(const Selection& selection, const Report& report)
{
    if (selection.view == report.view) {
        for (RowId row(1); row.index < report.rows.size(); ++row.index) {
            if (report.identity(row) == selection.row)
                return row;
        }
        return {};
    }
    const bool isPlaced = selection.slice && !report.nodeOfSlice.empty() && report.nodeOfSlice[selection.slice];
    if (isPlaced)
        return report.rowAbove(report.nodeOfSlice[selection.slice]);
    return selection.ops ? rowWithMostSlicesOf(report, *selection.ops) : RowId();
}

} // namespace

Selection Selection::ofRow(const Report& report, RowId row)
{
    return ofRows(report, {row});
}

Selection Selection::ofRows(const Report& report, const std::vector<RowId>& rows)
{
    const RowId row = rows.front();
    Selection selection{.title = report.name(row)};
    selection.ops = gathered(rows, [&](RowId each) { return report.opsBelow(each); });
    if (!report.tree->nodeOfStack.empty() && report.view->rows == View::Rows::Ops)
        selection.stacks = gathered(rows, [&](RowId each) { return stacksBelow(report, each); });
    for (const RowId further : std::span(rows).subspan(1))
        selection.furtherRows.emplace_back(report.identity(further), report.name(further));
    if (report.view->splitsOps()) {
        selection.slices = gathered(rows, [&](RowId each) { return report.slicesBelow(each); });
        selection.lead = opWithMostTime(report.profile(), *selection.slices);
    } else {
        selection.lead = opWithMostTime(report, *selection.ops);
    }
    selection.frame = report.node(row).frame;
    if (!selection.frame && selection.lead)
        selection.frame = ownFrame(report.profile(), report.profile().codeStack(selection.lead));
    if (report.view->hasScopes && report.view->rows == View::Rows::Ops)
        selection.scope = report.node(row).path;
    selection.view = report.view;
    selection.whatIfView = whatIfViewOf(report.view, report.options);
    selection.row = report.identity(row);
    selection.topTitle =
        report.name(report.view->isList() && report.rows[row].depth > 1 ? report.rows[row].parent : row);
    return selection;
}

Selection Selection::ofOp(const Profile& profile, OpId op)
{
    return {.title = profile.name(op),
            .ops = std::make_shared<const std::vector<OpId>>(1, op),
            .lead = op,
            .frame = ownFrame(profile, profile.codeStack(op))};
}

Selection Selection::ofSlice(const Profile& profile, SliceId slice)
{
    Selection selection = profile.slices.op[slice] ? ofOp(profile, profile.slices.op[slice]) : Selection();
    selection.title = profile.name(slice);
    selection.slice = slice;
    if (!profile.slices.op[slice])
        addScopeOfModule(profile, slice, selection);
    if (const FrameId frame = profile.frameOf(slice))
        selection.frame = frame;
    return selection;
}

Selection Selection::ofCounter(const Profile& profile, CounterId counter, Ticks time)
{
    return {.title = std::string(profile.strings[profile.counters[counter].name]), .counter = counter, .time = time};
}

std::function<bool(SliceId)> Selection::testOfSlices(const ProfileIndex& index, const Progress& progress) const
{
    const Slices& all = index.profile().slices;
    if (evidence || slices)
        return [isMember = membersOf(evidence ? evidence : slices, all.size())](SliceId id) { return isMember[id]; };
    const CallTree* calls = stacks ? &callTreeOf(index, progress) : nullptr;
    return [&all, calls, isOfOps = membersOf(ops, index.profile().ops.size()),
            isOfStacks = membersOf(stacks, calls != nullptr ? calls->stacks.size() : 0)](SliceId id) -> bool {
        if (all.isSummed(id))
            return isOfOps[all.op[id]];
        return calls != nullptr && calls->stackOf(id) && isOfStacks[calls->stackOf(id)];
    };
}

std::string Selection::regexWithFurtherRows(std::string_view name) const
{
    std::set<std::string> regexes{regexFor(name)};
    for (const auto& [identity, further] : furtherRows)
        regexes.insert(regexFor(further));
    return fmt::to_string(fmt::join(regexes, "|"));
}

std::set<std::string_view> Selection::devices(const Profile& profile) const
{
    std::set<ListId> lists;
    for (const OpId op : ops ? std::span(*ops) : std::span<const OpId>())
        lists.insert(profile.ops[op].devices);
    std::set<std::string_view> names;
    for (const ListId list : lists) {
        for (const StringId device : profile.list(list))
            names.insert(profile.strings[device]);
    }
    const std::string_view own = slice ? profile.strings[profile.deviceOf(slice).name] : "";
    return names.contains(own) || (names.empty() && !own.empty()) ? std::set{own} : names;
}

std::optional<WhatIf> Selection::whatIf(const Profile& profile, double factor) const
{
    if (whatIfView != nullptr)
        return WhatIf{whatIfView, regexWithFurtherRows(topTitle), factor};
    if (view != nullptr || evidence)
        return std::nullopt;
    if (slice && profile.slices.kind[slice] == SliceKind::Accelerator)
        return WhatIf{&kKernelsView, regexFor(profile.strings[profile.kernelNameOf(slice)]), factor};
    if (lead)
        return WhatIf{&kScopeView, regexFor(scope ? profile.name(scope) : profile.name(lead)), factor};
    if (frame)
        return WhatIf{&kCodeView, regexForRowsOf(profile, frame), factor};
    return std::nullopt;
}

std::string Selection::stepMarker(const Profile& profile) const
{
    if (profile.mean == Mean::PerOp)
        return {};
    if (view != nullptr && view->hasFrames && view->rows == View::Rows::Ops)
        return frame && !profile.frameOfName.empty() ? regexFor(labelOf(profile, frame, FrameLabel::Whole)) : "";
    // A module is not an op, and its slices are named by the last part of its scope alone.
    if (scope && ops && std::ranges::none_of(*ops, [&](OpId op) { return profile.ops[op].path == scope; }))
        return regexFor(profile.strings[profile.paths[scope].part]);
    if (view != nullptr)
        return lead ? regexFor(topTitle) : "";
    const bool isOp = slice && profile.slices.kind[slice] == SliceKind::Cpu;
    if (!isOp && frame && !lead)
        return regexFor(labelOf(profile, frame, FrameLabel::Whole));
    return regexFor(isOp ? profile.name(lead) : title);
}

RowId Selection::rowIn(const Report& report) const
{
    // A function that runs nothing but Python has no op to go by, and the lead of several rows may be in any of them.
    if ((!lead || !furtherRows.empty()) && view == report.view)
        return rowOfSlices(*this, report);
    if (report.view->splitsOps())
        return rowOfSlices(*this, report);
    if (slice && !report.tree->nodeOfStack.empty() && report.profile().frameOf(slice)) {
        const StackId stack = callTreeOf(*report.index, Progress()).stackOf(slice);
        return stack ? report.rowAbove(report.tree->nodeOfStack[stack]) : RowId();
    }
    const RowId innermost = lead ? report.rowOf(lead) : RowId();
    if (view == nullptr && scope && report.view->hasScopes && report.view->rows == View::Rows::Ops) {
        RowId at = innermost;
        while (at && report.node(at).path != scope)
            at = report.rows[at].parent;
        return at;
    }
    if (view != report.view) {
        const bool wantsType =
            innermost && report.view->isList() && report.rows[innermost].depth > 1 && ops->size() > 1;
        return wantsType ? report.rows[innermost].parent : innermost;
    }
    constexpr int kMostLevels = 1000;
    RowId at = innermost;
    for (int level = 0; at && level < kMostLevels; at = report.rows[at].parent, ++level) {
        if (report.identity(at) == row)
            return at;
    }
    return {};
}

std::vector<RowId> Selection::rowsIn(const Report& report) const
{
    std::vector<RowId> rows;
    if (const RowId first = rowIn(report))
        rows.push_back(first);
    if (view != report.view || furtherRows.empty())
        return rows;
    const std::map<std::size_t, std::string> wanted(furtherRows.begin(), furtherRows.end());
    for (RowId each(1); each.index < report.rows.size(); ++each.index) {
        if (wanted.contains(report.identity(each)))
            rows.push_back(each);
    }
    return rows;
}

} // namespace opscope
