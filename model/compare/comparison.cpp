#include "compare/comparison.h"

#include "compare/differences.h"
#include "compare/noise.h"
#include "compare/tree_matching.h"
#include "query/figures/live_memory.h"

#include <algorithm>

namespace opscope {

Options baselineOptions(Options options)
{
    if (options.baselineStep != StepChoice())
        options.step = options.baselineStep;
    if (!options.baselineAccountTypes.empty())
        options.accountTypes = options.baselineAccountTypes;
    return options;
}

MeasuredTree measureBaseline(const Question& question, const Options& options, const Progress& progress)
{
    try {
        return measureTree(question.baselineIndex(), question.view, options, progress);
    } catch (const UsageError& error) {
        throw UsageError(std::string("in the baseline ") + error.what());
    }
}

namespace {

/// Moves a column of one side onto the matched tree. `side` picks that side's node from a pair.
template <class Value>
Column<NodeId, Value> onMatchedTree(const Column<NodeId, Value>& values, const MatchedTrees& matched,
                                    NodeId MatchedTrees::Pair::*side, const Value& missing = {})
{
    Column<NodeId, Value> moved;
    if (values.empty())
        return moved;
    moved.reserve(matched.pairs.size());
    for (const MatchedTrees::Pair& pair : matched.pairs)
        moved.push_back(pair.*side ? values[pair.*side] : missing);
    return moved;
}

/// Returns one side's figures on the matched tree. It takes them out of `measured`, so that they are freed before those
/// of the other side are moved.
NodeFigures figuresOnMatchedTree(MeasuredTree& measured, const MatchedTrees& matched, NodeId MatchedTrees::Pair::*side)
{
    constexpr double kNotRecorded = NAN;
    NodeFigures own = std::move(measured.figures);
    NodeFigures figures{.scale = own.scale, .self = FigureTable<NodeId>(matched.pairs.size())};
    for (const NodeId node : matched.pairs.ids()) {
        if (const NodeId ownNode = matched.pairs[node].*side)
            figures.self.add(node, own.self[ownNode]);
    }
    own.self = {};
    figures.sumUp(*matched.tree, measured.view);
    for (const MeasureValues& values : own.measured) {
        // If a side has wall time or memory at all, a row that it lacks owns 0 of it, rather than an unknown amount.
        const bool isSharedOut =
            (values.measure->isWallTime || values.measure->isOfMemory) && !std::isnan(values.whole[ViewTree::root()]);
        const double missing = isSharedOut ? 0 : kNotRecorded;
        figures.measured.push_back({values.measure, onMatchedTree(values.whole, matched, side, missing),
                                    onMatchedTree(values.self, matched, side, missing),
                                    onMatchedTree(values.texts, matched, side)});
    }
    return figures;
}

Column<NodeId, NodeId> matchedNodesOf(const MeasuredTree& now, const MatchedTrees& matched)
{
    Column<NodeId, NodeId> matchedNode(now.tree->nodes.size());
    for (const NodeId node : matched.pairs.ids()) {
        if (const NodeId own = matched.pairs[node].now)
            matchedNode[own] = node;
    }
    return matchedNode;
}

Column<SliceId, NodeId> slicesOnMatchedTree(const MeasuredTree& now, const MatchedTrees& matched)
{
    const Column<NodeId, NodeId> matchedNode = matchedNodesOf(now, matched);
    Column<SliceId, NodeId> nodes = now.nodeOfSlice;
    for (NodeId& node : nodes) {
        if (node)
            node = matchedNode[node];
    }
    return nodes;
}

void addMemory(const MeasuredTree& now, const MeasuredTree& before, const MatchedTrees& matched, MeasuredTree& merged)
{
    const Column<NodeId, NodeId> matchedNode = matchedNodesOf(now, matched);
    LiveMemory memory = *now.memory;
    for (LiveMemory::Placed& block : memory.blocks)
        block.node = matchedNode[block.node];
    merged.memory = std::make_shared<const LiveMemory>(std::move(memory));
    if (now.view->rows != View::Rows::Blocks || !before.memory)
        return;
    const std::int64_t peakBytes = before.memory->pool->bytesAt(before.memory->peak);
    merged.facts.push_back({"baseline_peak_bytes", peakBytes});
    merged.headline += ". The baseline's peak is " + units::bytes(static_cast<double>(peakBytes));
}

/// Adds the noise of each node's op time, and of its wall time if that was asked for. Noise is how a mean varies, so
/// the baseline must be a mean over at least two steps.
void addNoise(const MeasuredTree& now, const MeasuredTree& before, const MatchedTrees& matched, const Options& options,
              MeasuredTree& merged, const Progress& progress)
{
    const StepChoice beforeSteps = baselineOptions(options).step;
    if (!now.view->ownMeasures.empty() || before.index->profile().isReduced() || options.timeRange ||
        !beforeSteps.isMean())
        return;
    const Period period(before.index->profile(), beforeSteps);
    if (period.stepCount() < 2)
        return;
    const std::int64_t stepsNow = options.step.isMean() ? Period(now.index->profile(), options.step).stepCount() : 1;
    const auto noiseOf = [&](Timing timing) {
        Column<NodeId, double> noiseMicros;
        for (const Spread& spread : spreadOverSteps(before, period, timing, progress))
            noiseMicros.push_back(spread.noiseAgainst(static_cast<double>(std::max<std::int64_t>(stepsNow, 1))));
        return onMatchedTree(noiseMicros, matched, &MatchedTrees::Pair::before);
    };
    merged.noiseMicros = noiseOf(Timing::OpTime);
    if (before.figures.valuesOf(&wallMeasure()) != nullptr && before.index->profile().slices.size() > 0)
        merged.wallNoiseMicros = noiseOf(Timing::WallTime);
}

/// Returns the part of each node's change that comes from a change in the number of runs. It is worked out for each
/// node's own runs and then added up, since a parent's mean run would mix long ops with short ones.
Column<NodeId, double> changesFromCount(const MeasuredTree& merged, const NodeFigures& before)
{
    const ViewTree& tree = *merged.tree;
    Column<NodeId, double> micros(tree.nodes.size());
    for (const NodeId node : tree.nodes.ids()) {
        const Figures ownNow = merged.figures.self[node];
        const Figures ownBefore = before.self[node];
        const double runsNow = merged.figures.scale(ownNow, Figure::Runs);
        const double runsBefore = before.scale(ownBefore, Figure::Runs);
        if (runsBefore > 0)
            micros[node] = (runsNow - runsBefore) * before.scale(ownBefore, Figure::Time) / runsBefore;
        else if (runsNow > 0)
            micros[node] = merged.figures.scale(ownNow, Figure::Time) - before.scale(ownBefore, Figure::Time);
    }
    for (NodeId node(tree.nodes.size() - 1); node != ViewTree::root(); --node.index) {
        if (const NodeId parent = tree.nodes[node].parent; sumsChildren(parent, merged.view))
            micros[parent] += micros[node];
    }
    return micros;
}

} // namespace

MeasuredTree compare(const Question& question, const Progress& progress)
{
    using Pair = MatchedTrees::Pair;
    Options nowOptions = question.options;
    nowOptions.step = question.comparedSteps();
    const Options beforeOptions = baselineOptions(nowOptions);
    // Each side's totals are dropped, since they are summed again on the matched tree.
    MeasuredTree now = measureTree(question.index, question.view, nowOptions, progress);
    now.figures.total = {};
    MeasuredTree before = measureBaseline(question, beforeOptions, progress);
    before.figures.total = {};
    const MatchedTrees matched = matchTrees(now, before, progress);

    MeasuredTree merged{.index = now.index,
                        .view = now.view,
                        .tree = matched.tree,
                        .accounting = now.accounting,
                        .period = now.period,
                        .notes = notesOf(question),
                        .ownNotes = now.ownNotes,
                        .headline = now.headline,
                        .facts = now.facts,

                        .opFigures = now.opFigures,
                        .nodeOfSlice = slicesOnMatchedTree(now, matched),
                        .devicesOfSlices = onMatchedTree(now.devicesOfSlices, matched, &Pair::now),

                        .baselinePeriod = before.period};
    merged.notes.insert(merged.notes.end(), now.ownNotes.begin(), now.ownNotes.end());
    if (now.memory)
        addMemory(now, before, matched, merged);
    for (const Pair& pair : matched.pairs) {
        const bool isAccountedNow = pair.now && now.accounted[pair.now] != 0;
        const bool wasAccounted = pair.before && before.accounted[pair.before] != 0;
        merged.accounted.push_back(isAccountedNow || wasAccounted ? 1 : 0);
    }

    addNoise(now, before, matched, nowOptions, merged, progress);
    merged.figures = figuresOnMatchedTree(now, matched, &Pair::now);
    merged.baseline = figuresOnMatchedTree(before, matched, &Pair::before);
    merged.countChangeMicros = changesFromCount(merged, *merged.baseline);
    return merged;
}

std::vector<RowId> concentratedChanges(const Report& comparison)
{
    constexpr std::size_t kMostChildren = 50;
    // To be notable, a row's change must reach a share of both the whole change and the baseline's whole time.
    constexpr double kShareOfChange = 0.05;
    constexpr double kShareOfBaseline = 0.005;
    constexpr double kMostOfParent = 0.7;
    const bool byWall = comparison.isSortedByWall() && !std::isnan(comparison.wallChangeOf(ViewTree::root()));
    const auto changeOf = [&](RowId row) {
        return byWall ? comparison.wallChangeOf(comparison.rows[row].node) : comparison.change(row).micros;
    };
    const auto sizeOfChange = [&](RowId row) { return std::abs(changeOf(row)); };
    const double baseline =
        byWall ? comparison.size(Report::root()) - changeOf(Report::root()) : comparison.baselineMicros(Report::root());
    const double least = std::max({kShareOfChange * sizeOfChange(Report::root()), kShareOfBaseline * baseline, 1e-9});

    std::vector<RowId> found;
    for (std::vector<RowId> pending{Report::root()}; !pending.empty();) {
        const RowId row = pending.back();
        pending.pop_back();
        std::vector<RowId> children = comparison.children(row);
        std::erase_if(children, [&](RowId child) { return sizeOfChange(child) < least; });
        std::ranges::stable_sort(children, std::greater(), sizeOfChange);
        children.resize(std::min(children.size(), kMostChildren));
        const auto holdsMost = [&](RowId child) { return changeOf(child) / changeOf(row) > kMostOfParent; };
        if (row == Report::root() || std::any_of(children.begin(), children.end(), holdsMost))
            pending.insert(pending.end(), children.begin(), children.end());
        else if (!(byWall ? comparison.wallChange(row) : comparison.change(row)).isWithinNoise())
            found.push_back(row);
    }
    return found;
}

} // namespace opscope
