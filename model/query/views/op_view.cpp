/// tfprof's op view has a row for each op type.

#include "query/figures/list_builder.h"
#include "query/figures/wall_figures.h"
#include "query/rows/tfprof_rules.h"
#include "query/slice_groups.h"

#include <algorithm>

namespace opscope {
namespace {

ViewTree buildTypeTree(const Profile& profile, const Progress& progress)
{
    Column<StringId, bool> isType(profile.strings.size());
    std::vector<StringId> types;
    for (const Op& op : profile.ops) {
        if (!isType[op.type])
            types.push_back(op.type);
        isType[op.type] = true;
    }
    std::stable_sort(types.begin(), types.end(),
                     [&](StringId a, StringId b) { return profile.strings[a] < profile.strings[b]; });

    TreeBuilder builder(progress);
    Column<StringId, NodeId> nodes(profile.strings.size());
    for (const StringId type : types)
        nodes[type] = builder.add({.parent = ViewTree::root(), .label = builder.borrowedLabel(profile.strings[type])});
    for (const OpId op : profile.ops.ids())
        builder.addMember(nodes[profile.ops[op].type], op);
    addOwnerlessRows(builder);
    return builder.finish();
}

/// Starts `list` with the types that `measured` has, and returns the row of each op.
Column<OpId, NodeId> copyTypes(const MeasuredTree& measured, ListBuilder& list)
{
    const ViewTree& types = *measured.tree;
    Column<OpId, NodeId> rowOfOp(measured.index->profile().ops.size());
    for (NodeId type(1); type.index < types.nodes.size(); ++type.index) {
        const NodeId row = list.addRow(types.labels[types.nodes[type].label], measured.figures.self[type]);
        for (const OpId op : types.membersOf(type)) {
            list.addMember(row, op);
            rowOfOp[op] = row;
        }
    }
    return rowOfOp;
}

void splitByOp(const MeasuredTree& measured, const Column<OpId, NodeId>& rowOfOp, ListBuilder& list)
{
    const Profile& profile = measured.index->profile();
    for (const OpId op : profile.ops.ids()) {
        if (!measured.accounting->counts(op))
            continue;
        const NodeId group = list.group(rowOfOp[op], profile.ops[op].path);
        list.addMember(group, op);
        list.addFigures(group, (*measured.opFigures)[op]);
    }
}

void splitBySlice(const MeasuredTree& measured, const Column<OpId, NodeId>& rowOfOp, Grouping grouping,
                  const Period& period, ListBuilder& list)
{
    const Profile& profile = measured.index->profile();
    absl::flat_hash_map<std::pair<OpId, StringId>, NodeId> groups;
    period.forEachSlice([&](SliceId slice, Ticks ticks) {
        const OpId op = profile.slices.op[slice];
        if (!measured.accounting->counts(op))
            return;
        const StringId key = groupKeyOf(profile, slice, grouping);
        NodeId& group = groups[{op, key}];
        if (!group)
            group = list.group(rowOfOp[op], groupLabel(profile, op, key, grouping));
        list.place(slice, group);
        // A kernel does not count as a further run of its op, but it does count as a run of its own group.
        const bool isOwnRun = grouping == Grouping::Kernel && profile.slices.kind[slice] == SliceKind::Accelerator;
        list.count(group, slice, ticks, isOwnRun || profile.slices.counted[slice] != 0);
    });
}

void measureOp(MeasuredTree& measured, const Options& options, const Period& period, const Progress& progress)
{
    const ProfileIndex& index = *measured.index;
    measureMembers(measured, cachedTree(index, "op", [&] { return buildTypeTree(index.profile(), progress); }),
                   measured.accounting->passesAll());
    if (options.groupBy == Grouping::None)
        return;

    ListBuilder list(measured, period, progress);
    const Column<OpId, NodeId> rowOfOp = copyTypes(measured, list);
    if (options.groupBy == Grouping::Op)
        splitByOp(measured, rowOfOp, list);
    else
        splitBySlice(measured, rowOfOp, options.groupBy, period, list);
    list.finish();
}

} // namespace

const View kOpView{
    .name = "op",
    .title = "&Op",
    .rowTitle = "Op type",
    .layout = View::Layout::List,
    .measure = measureOp,
    .setRowRules = followTfprofInOp,
    .leadColumns = {"micros", "share", "cumulative"},
    .detailColumns = {"accelerator_micros", "cpu_micros", "occurrence", "runs", "device"},
    .openingColumns = {kWallKey, "micros", "share", "accelerator_micros", "runs", "teraflops_per_s", "roofline_share",
                       "bytes"},
    .groupings = {Grouping::Op, Grouping::Device, Grouping::Shape, Grouping::Kernel},
    .hasRoofline = true,
    .isTfprofs = true,
};

} // namespace opscope
