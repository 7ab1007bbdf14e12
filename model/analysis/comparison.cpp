#include "analysis/comparison.h"

#include "analysis/noise.h"
#include "analysis/tree_matching.h"

#include <algorithm>

namespace opscope {
namespace {

Options perStepUnlessChosen(Options options)
{
    if (options.step.kind == StepChoice::Kind::Default)
        options.step.kind = StepChoice::Kind::Mean;
    return options;
}

Options baselineOptions(Options options)
{
    if (options.baselineStep != StepChoice())
        options.step = options.baselineStep;
    if (!options.baselineAccountTypes.empty())
        options.accountTypes = options.baselineAccountTypes;
    return options;
}

} // namespace

MeasuredTree compare(const Question& question, const Progress& progress)
{
    const Options nowOptions = perStepUnlessChosen(question.options);
    const Options beforeOptions = baselineOptions(nowOptions);
    const MeasuredTree now = measureTree(question.index, question.view, nowOptions);
    progress.check();
    const MeasuredTree before = [&] {
        try {
            return measureTree(question.baseline ? question.baseline : question.index, question.view, beforeOptions);
        } catch (const UsageError& error) {
            throw UsageError(std::string("in the baseline ") + error.what());
        }
    }();
    const MatchedTrees matched = matchTrees(now, before);
    progress.check();

    MeasuredTree merged{now.index, now.view, matched.tree, now.accounting, now.period, question.notes()};
    merged.figures.scale = now.figures.scale;
    merged.opFigures = now.opFigures;
    merged.baseline = {before.figures.scale};
    merged.baselinePeriod = before.period;
    for (const MatchedTrees::Pair& pair : matched.pairs) {
        merged.figures.self.push_back(pair.now ? now.figures.self[pair.now] : Figures());
        merged.baseline->self.push_back(pair.before ? before.figures.self[pair.before] : Figures());
        merged.accounted.push_back((pair.now ? now.accounted[pair.now] : 0) |
                                   (pair.before ? before.accounted[pair.before] : 0));
    }
    merged.figures.sumUp(*merged.tree, merged.view);
    merged.baseline->sumUp(*merged.tree, merged.view);

    const auto isMean = [](const Options& options) {
        return options.step.kind == StepChoice::Kind::Mean && !options.timeRange;
    };
    if (isMean(nowOptions) && isMean(beforeOptions) && now.index->profile().steps.size() > 1 &&
        before.index->profile().steps.size() > 1) {
        const Column<NodeId, Spread> nowSpreads = spreadOverSteps(now);
        const Column<NodeId, Spread> beforeSpreads = spreadOverSteps(before);
        for (const MatchedTrees::Pair& pair : matched.pairs)
            merged.noiseMicros.push_back(noiseOf(pair.now ? nowSpreads[pair.now] : Spread(),
                                                 pair.before ? beforeSpreads[pair.before] : Spread()));
    }
    return merged;
}

std::vector<RowId> concentratedChanges(const Report& comparison)
{
    constexpr std::size_t kMostChildren = 50;
    const double least = std::max({0.05 * std::abs(comparison.change(Report::root()).micros),
                                   0.005 * comparison.baselineMicros(Report::root()), 1e-9});
    std::vector<RowId> found;
    for (std::vector<RowId> pending{Report::root()}; !pending.empty();) {
        const RowId row = pending.back();
        pending.pop_back();
        const Change change = comparison.change(row);
        std::vector<RowId> children = comparison.children(row);
        std::erase_if(children, [&](RowId child) { return std::abs(comparison.change(child).micros) < least; });
        std::ranges::stable_sort(children, std::greater(),
                                 [&](RowId child) { return std::abs(comparison.change(child).micros); });
        children.resize(std::min(children.size(), kMostChildren));
        const auto holdsMost = [&](RowId child) { return comparison.change(child).micros / change.micros > 0.7; };
        if (row == Report::root() || std::any_of(children.begin(), children.end(), holdsMost))
            pending.insert(pending.end(), children.begin(), children.end());
        else if (!change.isWithinNoise())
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
