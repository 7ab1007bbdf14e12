#include "compare/comparison.h"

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

namespace {

MeasuredTree measureBaseline(const Question& question, const Options& options, const Progress& progress)
{
    try {
        return measureTree(question.baseline ? question.baseline : question.index, question.view, options, progress);
    } catch (const UsageError& error) {
        throw UsageError(std::string("in the baseline ") + error.what());
    }
}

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

/// Says whether the side's noise can be estimated. Noise is how a mean varies, so it needs a mean over at least two
/// steps.
bool hasNoise(const MeasuredTree& side, const Options& options)
{
    const bool hasSlicesOfRows = side.view->ownMeasures.empty() && !side.index->profile().isReduced();
    return hasSlicesOfRows && options.step.isMean() && !options.timeRange &&
           Period(side.index->profile(), options.step).stepCount() > 1;
}

Column<NodeId, double> noiseOnMatchedTree(const MeasuredTree& now, const MeasuredTree& before,
                                          const MatchedTrees& matched, const Options& options, const Progress& progress)
{
    const Column<NodeId, Spread> nowSpreads = spreadOverSteps(now, options.step, progress);
    const Column<NodeId, Spread> beforeSpreads = spreadOverSteps(before, baselineOptions(options).step, progress);
    Column<NodeId, double> noiseMicros;
    noiseMicros.reserve(matched.pairs.size());
    for (const MatchedTrees::Pair& pair : matched.pairs) {
        progress.check();
        noiseMicros.push_back(
            noiseOf(pair.now ? nowSpreads[pair.now] : Spread(), pair.before ? beforeSpreads[pair.before] : Spread()));
    }
    return noiseMicros;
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
                        .notes = question.notes(),
                        .headline = now.headline,
                        .facts = now.facts,

                        .opFigures = now.opFigures,
                        .nodeOfSlice = slicesOnMatchedTree(now, matched),
                        .devicesOfSlices = onMatchedTree(now.devicesOfSlices, matched, &Pair::now),

                        .baselinePeriod = before.period};
    if (now.memory)
        addMemory(now, before, matched, merged);
    for (const Pair& pair : matched.pairs) {
        const bool isAccountedNow = pair.now && now.accounted[pair.now] != 0;
        const bool wasAccounted = pair.before && before.accounted[pair.before] != 0;
        merged.accounted.push_back(isAccountedNow || wasAccounted ? 1 : 0);
    }

    if (hasNoise(now, nowOptions) && hasNoise(before, beforeOptions))
        merged.noiseMicros = noiseOnMatchedTree(now, before, matched, nowOptions, progress);
    merged.figures = figuresOnMatchedTree(now, matched, &Pair::now);
    merged.baseline = figuresOnMatchedTree(before, matched, &Pair::before);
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
        else if (byWall || !comparison.change(row).isWithinNoise())
            found.push_back(row);
    }
    return found;
}

bool isRegression(const Report& comparison, double percent)
{
    const Change change = comparison.change(Report::root());
    return change.micros > 0 && (!change.percent || *change.percent > percent) && !change.isWithinNoise();
}

} // namespace opscope
