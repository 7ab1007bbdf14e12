#include "selection/key_facts.h"

#include "base/text.h"
#include "command/answer.h"
#include "passes/short_names.h"
#include "schedule/call_tree.h"
#include "steps/coverage.h"
#include "timeline/slice_labels.h"

#include <fmt/format.h>

namespace opscope {
namespace {

void addHeading(SelectionFacts& facts)
{
    const Profile& profile = facts.index->profile();
    const Selection& selection = facts.selection;
    const bool isOfCode = selection.view != nullptr && selection.view->hasFrames && selection.frame &&
                          selection.title.starts_with(placeOf(profile, selection.frame));
    const FrameId frame = isOfCode ? selection.frame : selection.slice ? profile.frameOf(selection.slice) : FrameId();
    facts.heading = selection.title;
    if (frame && profile.frames[frame].file) {
        const Frame& code = profile.frames[frame];
        facts.heading = profile.strings[code.source ? code.source : code.function];
        facts.place = placeOf(profile, frame);
        if (code.source && code.function)
            facts.place += fmt::format(", in {}", profile.strings[code.function]);
        if (selection.title.ends_with(kGradientSuffix))
            facts.place += ", backward pass";
    } else if (selection.slice) {
        facts.heading = shortLabelOf(profile, selection.slice);
    } else if (selection.slices && selection.title == selection.topTitle) {
        facts.heading = shortKernelName(selection.title);
    }
    if (facts.place.empty() && selection.frame)
        facts.place = (selection.slice ? "From " : "Its slowest op is from ") + frameLabel(profile, selection.frame);
    if (!selection.furtherRows.empty())
        facts.heading += fmt::format(" and {} more", selection.furtherRows.size());
}

/// Adds the wall time of the selected rows, which is the sum of what their table shows. Says whether there is any.
bool addWallTime(SelectionFacts& facts, Question question, const Progress& progress)
{
    const Profile& profile = facts.index->profile();
    const View* view = facts.selection.view;
    if (view == nullptr || tellingOrderOf(view, profile, false) != kWallKey)
        return false;
    Options& options = question.options = withoutRowFilters(question.options);
    options.orderBy = kWallKey;
    options.baselineStep = {};
    options.baselineAccountTypes.clear();
    const Report report = answer({facts.index, nullptr, view, options}, progress);
    const std::vector<RowId> rows = facts.selection.rowsIn(report);
    double micros = 0;
    for (const RowId row : rows)
        micros += report.wall()->whole[report.rows[row].node];
    const double whole = report.wall()->whole[ViewTree::root()];
    if (rows.empty() || std::isnan(micros) || !(whole > 0))
        return false;
    const Period period(profile, options.step, options.timeRange);
    const bool isOfStep = !profile.steps.empty() && !period.range() && (period.step() || period.choice().isMean());
    facts.keyFigures.push_back({units::roundTime(micros), fmt::format("{} of the {}", units::percent(micros / whole, 0),
                                                                      isOfStep ? "step" : "wall time")});
    return true;
}

/// Finds the calls of a selected function or line that start in the period, and returns their number in one step.
double addCalls(SelectionFacts& facts, const Period& period, const Progress& progress)
{
    const Profile& profile = facts.index->profile();
    const Selection& selection = facts.selection;
    if (!selection.stacks || !selection.frame || !selection.furtherRows.empty())
        return 0;
    const auto isSelected = selection.testOfSlices(*facts.index, progress);
    const Coverage coverage = coverageOf(profile, period);
    std::map<RankId, IntervalSet> windows;
    for (const RankCoverage& rank : coverage)
        windows.emplace(rank.rank, RankCoverage{rank.rank, rank.parts}.windows());
    std::vector<Ticks> lengths;
    double perStep = 0;
    for (const SliceId slice : profile.slices.ids()) {
        if (profile.frameOf(slice) != selection.frame || !isSelected(slice))
            continue;
        const auto ofRank = windows.find(profile.rankOf(slice));
        const Ticks start = profile.slices.start[slice];
        if (ofRank == windows.end() || ofRank->second.covered(Interval{start, start + 1}) == 0)
            continue;
        lengths.push_back(profile.slices.duration[slice]);
        const std::int64_t steps = period.choice().isMean() ? coverageOfRank(coverage, ofRank->first)->stepCount() : 1;
        perStep += 1 / static_cast<double>(steps);
    }
    facts.calls = Lengths(profile, std::move(lengths));
    return perStep;
}

KeyFigure countOf(double count, std::string_view noun, const Period& period, const Profile& profile)
{
    const bool isWhole = std::abs(count - std::round(count)) < 1e-6 || count >= 100;
    const std::string value = isWhole ? units::grouped(std::llround(count)) : fmt::format("{:.3g}", count);
    const bool isPerStep = period.choice().isMean() && !profile.steps.empty();
    return {value, fmt::format("{}{}{}", noun, value == "1" ? "" : "s", isPerStep ? " a step" : "")};
}

void addFiguresOfRows(SelectionFacts& facts, const Question& question, const Progress& progress)
{
    const Profile& profile = facts.index->profile();
    const Period period(profile, question.options.step, question.options.timeRange);
    std::vector<KeyFigure>& figures = facts.keyFigures;
    const bool hasWall = addWallTime(facts, question, progress);
    const bool hasOpTimes = facts.ops && !facts.ops->unrecorded.contains(Figure::Time);
    const auto ofOps = [&](Figure figure) { return facts.ops->scale(facts.ops->figures, figure); };
    if (hasOpTimes && !hasWall)
        figures.push_back({units::roundTime(ofOps(Figure::Time)), facts.selection.slices ? "in all" : "op time"});
    if (hasOpTimes && hasWall && ofOps(Figure::AcceleratorTime) > 0)
        figures.push_back({units::roundTime(ofOps(Figure::AcceleratorTime)), "in kernels"});

    if (const double calls = addCalls(facts, period, progress); calls > 0) {
        figures.push_back(
            countOf(calls, profile.frames[facts.selection.frame].isLine ? "run" : "call", period, profile));
        // Where nearly all of the time is Python's, the few ops inside would only mislead.
        constexpr double kLeastShareOfOps = 0.001;
        if (hasOpTimes && ofOps(Figure::Time) < kLeastShareOfOps * calls * facts.calls.meanMicros)
            facts.ops.reset();
    } else if (hasOpTimes && ofOps(Figure::Runs) > 0) {
        figures.push_back(
            countOf(ofOps(Figure::Runs), facts.ops->types.size() > 1 ? "op run" : "run", period, profile));
    }
    if (profile.ranks.size() > 1 && facts.ops)
        facts.place += fmt::format("{}Counts and op times are sums over the ranks.{}", facts.place.empty() ? "" : ". ",
                                   hasWall ? " Wall time is their mean." : "");
    const Lengths& lengths = facts.lengths();
    const bool areAlike =
        facts.calls.count > 0 || (facts.ops && facts.ops->types.size() == 1) || facts.selection.slices;
    if (figures.size() < 3 && lengths.count > 0 && areAlike)
        figures.push_back({units::roundTime(lengths.meanMicros), "each"});
}

void addFiguresOfRank(SelectionFacts& facts, const Question& question, const Progress& progress)
{
    const Report report = answer({facts.index, nullptr, question.view, withoutRowFilters(question.options)}, progress);
    const RowId row = facts.selection.rowIn(report);
    for (const auto& [key, caption] :
         {std::pair("step_micros", "wall time"), {"compute_micros", "compute"}, {"wait_micros", "waiting"}}) {
        const MeasureValues* values = report.figures.valuesOf(question.view->ownMeasure(key));
        if (row && values != nullptr && !std::isnan(values->whole[report.rows[row].node]))
            facts.keyFigures.push_back({units::roundTime(values->whole[report.rows[row].node]), caption});
    }
}

} // namespace

void addKeyFacts(SelectionFacts& facts, const Question& question, const Progress& progress)
{
    const Profile& profile = facts.index->profile();
    const Selection& selection = facts.selection;
    if (!selection.findingTitle.empty()) {
        facts.heading = selection.findingTitle;
        facts.place = selection.findingStatement;
        return;
    }
    addHeading(facts);
    if (selection.view != nullptr && selection.view->rows == View::Rows::Ranks) {
        addFiguresOfRank(facts, question, progress);
    } else if (selection.slice) {
        facts.keyFigures.push_back(
            {units::roundTime(profile.micros(profile.slices.duration[selection.slice])), "long"});
        if (facts.launchedCount > 0)
            facts.keyFigures.push_back(
                {units::roundTime(facts.launchedMicros), "in " + units::counted(facts.launchedCount, "kernel")});
    } else if (facts.sample) {
        facts.keyFigures.push_back(
            {profile.counters[selection.counter].describe(facts.sample->value), "at that moment"});
    } else if (!selection.counter && !profile.isReduced()) {
        addFiguresOfRows(facts, question, progress);
    }
}

} // namespace opscope
