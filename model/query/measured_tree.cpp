#include "query/measured_tree.h"

#include "base/errors.h"
#include "query/cost_figures.h"
#include "query/run_measures.h"

namespace opscope {
namespace {

/// Members lie anywhere in the table of ops, and waiting for each to arrive from memory would be most of a query's
/// time. So this asks for the figures of the member that will be needed a little later.
void prefetchAhead(const std::vector<OpId>& members, std::size_t position, const Column<OpId, Figures>& figures)
{
    constexpr std::size_t kMembersAhead = 16;
    if (position + kMembersAhead >= members.size())
        return;
    const Figures& later = figures[members[position + kMembersAhead]];
    __builtin_prefetch(&later.values.front());
    __builtin_prefetch(&later.values.back());
}

} // namespace

void NodeFigures::sumUp(const ViewTree& tree, const View* view)
{
    total = self;
    // A node comes after its parent, so going backwards completes each total before it is passed up.
    for (NodeId node(total.size() - 1); node != ViewTree::root(); --node.index) {
        const NodeId parent = tree.nodes[node].parent;
        if (sumsChildren(parent, view))
            total[parent] += total[node];
    }
}

const MeasureValues* NodeFigures::valuesOf(const Measure* measure) const
{
    for (const MeasureValues& values : measured) {
        if (values.measure == measure)
            return &values;
    }
    return nullptr;
}

std::string_view MeasuredTree::textOf(NodeId node, const Measure* measure) const
{
    const MeasureValues* now = figures.valuesOf(measure);
    if (now == nullptr)
        return {};
    if (now->texts[node].empty() && baseline)
        return baseline->valuesOf(measure)->texts[node];
    return now->texts[node];
}

RunPlaces::RunPlaces(const MeasuredTree& measured)
    : m_runs(measured.index->profile().runs), m_nodeOfRun(measured.nodeOfRun)
{
    if (!m_nodeOfRun.empty())
        return;
    // In a list an op is a member of its row and then of a group below that, so the last node is the innermost.
    m_nodeOfOp.resize(measured.index->profile().ops.size());
    for (const NodeId node : measured.tree->nodes.ids()) {
        for (const OpId op : measured.tree->membersOf(node)) {
            if (measured.accounting->counts(op))
                m_nodeOfOp[op] = node;
        }
    }
}

void measureMembers(MeasuredTree& measured, std::shared_ptr<const ViewTree> tree, bool accountsEmptyNodes)
{
    const Column<OpId, Figures>& figures = *measured.opFigures;
    const Accounting& accounting = *measured.accounting;
    measured.figures.self.reserve(tree->nodes.size());
    measured.accounted.reserve(tree->nodes.size());

    std::size_t position = 0;
    for (const NodeId node : tree->nodes.ids()) {
        Figures& self = measured.figures.self.emplace_back();
        for (const OpId op : tree->membersOf(node)) {
            prefetchAhead(tree->members.all(), position++, figures);
            if (accounting.counts(op))
                self += figures[op];
        }
        const bool isAccounted =
            tree->membersOf(node).empty() ? accountsEmptyNodes && !tree->nodes[node].needsTime : self[Figure::Ops] > 0;
        measured.accounted.push_back(isAccounted ? 1 : 0);
    }
    measured.tree = std::move(tree);
}

void requireWholeRecording(const Profile& profile)
{
    if (profile.isReduced())
        throw UsageError("this job was reduced to its ranks, collectives and kernels; anything else needs a rank's own "
                         "trace, which a click in the Ranks tab opens");
}

MeasuredTree measureTree(const IndexPtr& index, const View* view, const Options& options, const Progress& progress)
{
    const Profile& profile = index->profile();
    if (!view->readsDigests || options.timeRange)
        requireWholeRecording(profile);
    const Period period(profile, options.step, options.timeRange);
    MeasuredTree measured{.index = index,
                          .view = view,
                          .accounting = std::make_shared<Accounting>(profile, options.accountTypes),
                          .period = period.description(),
                          .notes = profile.notes.texts(),
                          .figures = {.scale = period.scale()},
                          .opFigures = index->opFigures(period)};
    // The window asks this for every cell that it draws, and must not be the one to work it out.
    index->records(Figure::Time);
    view->measure(measured, options, period, progress);
    addFlopsToRunRows(measured, period);
    measured.figures.sumUp(*measured.tree, view);
    if (!profile.isReduced())
        addRunMeasures(measured, wantedMeasures(*view, options), period, options, progress);
    return measured;
}

} // namespace opscope
