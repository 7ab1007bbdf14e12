/// tfprof's scope view shows the tree of name scopes.

#include "query/figures/wall_figures.h"
#include "query/measured_tree.h"
#include "query/name_order.h"
#include "query/rows/tfprof_rules.h"
#include "query/views/merged_repeats.h"

namespace opscope {
namespace {

ViewTree buildScopeTree(const Profile& profile, const NameOrder& order, const Progress& progress)
{
    Column<PathId, bool> holdsOps(profile.paths.size());
    for (const Op& op : profile.ops) {
        for (PathId path = op.path; path && !holdsOps[path]; path = profile.paths[path].parent)
            holdsOps[path] = true;
    }

    TreeBuilder builder(progress);
    Column<PathId, NodeId> nodes(profile.paths.size());
    for (const PathId path : order.paths) {
        const PathId parent = profile.paths[path].parent;
        if (holdsOps[path])
            nodes[path] = builder.add({.parent = parent ? nodes[parent] : ViewTree::root(), .path = path});
    }
    for (const OpId op : profile.ops.ids())
        builder.addMember(nodes[profile.ops[op].path], op);
    addOwnerlessRows(builder);
    return builder.finish();
}

void measureScope(MeasuredTree& measured, const Options& options, const Period& /*period*/, const Progress& progress)
{
    const ProfileIndex& index = *measured.index;
    const auto build = [&] { return buildScopeTree(index.profile(), nameOrderOf(index, progress), progress); };
    // tfprof gives the type `_kTFScopeParent` to a scope that is not itself an op.
    measureMembers(measured, cachedTreeWithRepeats(index, "scope", options, progress, build),
                   measured.accounting->matches("_kTFScopeParent"));
}

} // namespace

const View kScopeView{
    .name = "scope",
    .title = "&Scope",
    .rowTitle = "Scope",
    .measure = measureScope,
    .setRowRules = followTfprofInScope,
    .leadColumns = {"micros", "self"},
    .detailColumns = {"accelerator_micros", "cpu_micros"},
    .openingColumns = {kWallKey, "own_wall", "micros", "self", "accelerator_micros", kRepeatsKey, "teraflops_per_s",
                       "params", "bytes"},
    .hasScopes = true,
    .mergesRepeats = true,
    .exportsFlameChart = true,
    .isTfprofs = true,
    .hasLastingSums = true,
};

} // namespace opscope
