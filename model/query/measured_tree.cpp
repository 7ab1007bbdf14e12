#include "query/measured_tree.h"

#include "base/errors.h"
#include "query/figures/cost_figures.h"
#include "query/figures/op_figures.h"
#include "query/figures/slice_measures.h"

namespace opscope {
namespace {

/// Gives `measured` its tree, and tfprof's figures on each node.
void addSums(MeasuredTree& measured, const Options& options, const Period& period, const Progress& progress)
{
    measured.view->measure(measured, options, period, progress);
    addFlopsToSliceRows(measured, period, options.peaks);
    measured.figures.sumUp(*measured.tree, measured.view);
}

/// Holds a view's tree with tfprof's figures on its nodes, and the only options that change those.
struct LastingSums {
    using Key = std::tuple<Period::Key, Regexes, PeakChoice, bool, bool>;

    Key key;
    std::shared_ptr<const ViewTree> tree;
    Column<NodeId, std::uint8_t> accounted;
    NodeFigures figures;
};

struct LatestSums {
    mutable std::mutex mutex;
    mutable std::map<const View*, LastingSums> ofView;
};

/// Does the same as `addSums`, but takes the sums of the view's latest report where they still hold.
void addLastingSums(MeasuredTree& measured, const Options& options, const Period& period, const Progress& progress)
{
    const auto& latest = measured.index->cached<LatestSums>([] { return LatestSums(); });
    const std::lock_guard lock(latest.mutex);
    LastingSums& sums = latest.ofView[measured.view];
    const LastingSums::Key key(period.key(), options.accountTypes, options.peaks, options.mergeRepeats,
                               options.openRepeats);
    if (sums.key != key) {
        addSums(measured, options, period, progress);
        sums = {key, measured.tree, measured.accounted, measured.figures};
        return;
    }
    measured.tree = sums.tree;
    measured.accounted = sums.accounted;
    measured.figures = sums.figures;
}

} // namespace

void NodeFigures::sumUp(const ViewTree& tree, const View* view)
{
    total = self;
    for (const Figure figure : kFigures) {
        if (self.column(figure).empty())
            continue;
        const std::span<std::int64_t> sums = total.columnToChange(figure);
        // A node comes after its parent, so going backwards completes each total before it is passed up.
        for (NodeId node(total.size() - 1); node != ViewTree::root(); --node.index) {
            const NodeId parent = tree.nodes[node].parent;
            if (sumsChildren(parent, view))
                sums[parent.index] += sums[node.index];
        }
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

SlicePlaces::SlicePlaces(const MeasuredTree& measured)
    : m_slices(measured.index->profile().slices), m_nodeOfSlice(measured.nodeOfSlice)
{
    if (!m_nodeOfSlice.empty())
        return;
    // In a list an op is a member of its row and then of a group below that, so the last node is the innermost.
    m_nodeOfOp.resize(measured.index->profile().ops.size());
    if (measured.view->splitsOps())
        return;
    for (const NodeId node : measured.tree->nodes.ids()) {
        for (const OpId op : measured.tree->membersOf(node)) {
            if (measured.accounting->counts(op))
                m_nodeOfOp[op] = node;
        }
    }
}

void measureMembers(MeasuredTree& measured, std::shared_ptr<const ViewTree> tree, bool accountsEmptyNodes)
{
    const Accounting& accounting = *measured.accounting;
    FigureTable<NodeId> self(tree->nodes.size());
    for (const Figure figure : kFigures) {
        const std::span<const std::int64_t> ofOps = measured.opFigures->column(figure);
        if (ofOps.empty())
            continue;
        const std::span<std::int64_t> ofNodes = self.columnToChange(figure);
        for (const NodeId node : tree->nodes.ids()) {
            for (const OpId op : tree->membersOf(node)) {
                if (accounting.counts(op))
                    ofNodes[node.index] += ofOps[op.index];
            }
        }
    }

    measured.accounted.reserve(tree->nodes.size());
    for (const NodeId node : tree->nodes.ids()) {
        const std::span<const OpId> members = tree->membersOf(node);
        const bool isAccounted = members.empty()
                                     ? accountsEmptyNodes && !tree->nodes[node].needsTime
                                     : std::ranges::any_of(members, [&](OpId op) { return accounting.counts(op); });
        measured.accounted.push_back(isAccounted ? 1 : 0);
    }
    self.shareEqualColumns();
    measured.figures.self = std::move(self);
    measured.tree = std::move(tree);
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
                          .opFigures = opFiguresOf(*index, period, options.peaks)};
    // The window asks this for every cell that it draws, and must not be the one to work it out.
    recordsFigure(*index, Figure::Time);
    if (view->hasLastingSums)
        addLastingSums(measured, options, period, progress);
    else
        addSums(measured, options, period, progress);
    const auto isNegative = [](std::int64_t bytes) { return bytes < 0; };
    if (options.asksFor(measureOf(Figure::ResidualBytes).key) &&
        std::ranges::any_of(measured.figures.self.column(Figure::ResidualBytes), isNegative))
        measured.addNote("a row with negative residual bytes frees memory that other ops have taken");
    if (!profile.isReduced())
        addSliceMeasures(measured, wantedMeasures(*view, options), period, options, progress);
    return measured;
}

} // namespace opscope
