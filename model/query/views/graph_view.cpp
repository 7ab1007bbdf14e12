/// tfprof's graph view puts each op above the ops that it takes its inputs from. The window draws it as the timeline.

#include "query/measured_tree.h"
#include "query/name_order.h"
#include "query/rows/tfprof_rules.h"

namespace opscope {
namespace {

/// Walks inputs depth first, and gives each op to the first consumer that reaches it.
class GraphWalk {
public:
    GraphWalk(const Profile& profile, const Progress& progress)
        : m_profile(profile), m_placed(profile.ops.size()), m_builder(progress)
    {
    }

    bool placed(OpId op) const { return m_placed[op]; }

    void addTop(OpId top)
    {
        std::vector<std::pair<OpId, NodeId>> pending{{top, ViewTree::root()}};
        while (!pending.empty()) {
            const auto [op, consumer] = pending.back();
            pending.pop_back();
            if (m_placed[op])
                continue;
            m_placed[op] = true;
            const NodeId node = m_builder.add({.parent = consumer, .path = m_profile.ops[op].path});
            m_builder.addMember(node, op);
            const auto inputs = m_profile.inputsOf(op);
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

/// Builds the tree for a trace, which has no edges. Each name gets a row under the root.
ViewTree buildFlatTree(const Profile& profile, const NameOrder& order, const Progress& progress)
{
    TreeBuilder builder(progress);
    PathId path;
    NodeId node;
    for (const OpId op : order.ops) {
        if (profile.ops[op].path != path) {
            path = profile.ops[op].path;
            node = builder.add({.parent = ViewTree::root(), .path = path});
        }
        builder.addMember(node, op);
    }
    return builder.finish();
}

ViewTree buildGraphTree(const Profile& profile, const NameOrder& order, const Progress& progress)
{
    if (profile.inputs.empty())
        return buildFlatTree(profile, order, progress);

    Column<OpId, OpId> consumerOf(profile.ops.size());
    for (const OpId op : order.ops) {
        for (const Input& input : profile.inputsOf(op)) {
            if (input.producer && !consumerOf[input.producer])
                consumerOf[input.producer] = op;
        }
    }
    GraphWalk walk(profile, progress);
    for (const OpId op : order.ops) {
        if (!consumerOf[op])
            walk.addTop(op);
    }

    // What is left feeds only cycles. Following consumers leads into one, which then gets a top-level row.
    Column<OpId, bool> passed(profile.ops.size());
    for (OpId op : order.ops) {
        if (walk.placed(op))
            continue;
        while (!passed[op]) {
            passed[op] = true;
            op = consumerOf[op];
        }
        walk.addTop(op);
    }
    return walk.finish();
}

void measureGraph(MeasuredTree& measured, const Options& /*options*/, const Period& /*period*/,
                  const Progress& progress)
{
    const ProfileIndex& index = *measured.index;
    const auto build = [&] { return buildGraphTree(index.profile(), nameOrderOf(index, progress), progress); };
    measureMembers(measured, cachedTree(index, "graph", build), measured.accounting->passesAll());
}

} // namespace

const View kGraphView{
    .name = "graph",
    .title = "&Graph",
    .rowTitle = "Op",
    .chart = View::Chart::Timeline,
    .measure = measureGraph,
    .setRowRules = followTfprofInGraph,
    .isTfprofs = true,
    .hasLastingSums = true,
};

} // namespace opscope
