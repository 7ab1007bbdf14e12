#include "query/measured_tree.h"

#include "query/type_groups.h"

namespace opscope {

void NodeFigures::sumUp(const ViewTree& tree, View view)
{
    total = self;
    for (NodeId node(total.size() - 1); node.index > 0; --node.index) {
        const NodeId parent = tree.nodes[node].parent;
        if (sumsChildren(parent, view))
            total[parent] += total[node];
    }
}

MeasuredTree measureTree(const IndexPtr& index, View view, const Options& options)
{
    const Profile& profile = index->profile();
    const Period period(profile, options.step, options.timeRange);
    MeasuredTree measured{index,
                          view,
                          index->tree(view, options),
                          std::make_shared<Accounting>(profile, options.accountTypes),
                          period.description(),
                          profile.notes.texts()};
    measured.opFigures = index->opFigures(period);
    const Column<OpId, Figures>& figures = *measured.opFigures;
    const ViewTree& tree = *measured.tree;
    const Accounting& accounting = *measured.accounting;

    // tfprof gives a scope that is no op this type.
    const bool accountsEmptyNodes =
        view == View::Scope ? accounting.matches("_kTFScopeParent") : accounting.passesAll();
    measured.figures.scale = period.scale();
    measured.figures.self.reserve(tree.nodes.size());
    measured.accounted.reserve(tree.nodes.size());
    for (const NodeId node : tree.nodes.ids()) {
        Figures& self = measured.figures.self.emplace_back();
        for (const OpId& op : tree.membersOf(node)) {
            // Members lie anywhere in the ops' table, and waiting for each is most of a query's time.
            constexpr std::ptrdiff_t kAhead = 16;
            const Figures& later = figures[*(&op + std::min(kAhead, &tree.members.all().back() - &op))];
            __builtin_prefetch(&later.values.front());
            __builtin_prefetch(&later.values.back());
            if (accounting.counts(op))
                self += figures[op];
        }
        measured.accounted.push_back(self[Figure::Ops] > 0 || (accountsEmptyNodes && tree.membersOf(node).empty()) ? 1
                                                                                                                   : 0);
    }
    if (view == View::Op && options.groupBy != Grouping::None)
        splitTypes(measured, period, options.groupBy);
    measured.figures.sumUp(*measured.tree, view);
    return measured;
}

} // namespace opscope
