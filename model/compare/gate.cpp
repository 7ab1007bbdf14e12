#include "compare/gate.h"

#include "base/errors.h"
#include "compare/comparison.h"
#include "compare/fairness.h"
#include "query/figures/op_figures.h"
#include "steps/unprofiled_step.h"

#include <fmt/format.h>

#include <cmath>

namespace opscope {
namespace {

/// Returns the question for the op view, without the options that choose or split its rows.
Question aboutTheWhole(Question question)
{
    question.view = &kOpView;
    question.options.step = question.comparedSteps();
    question.options.accountDisplayedOnly = false;
    question.options.groupBy = Grouping::None;
    question.options.select = Options().select;
    question.options.orderBy.clear();
    question.options.whatIfs.clear();
    question.options.at = {};
    return question;
}

Spread stepsOfSide(const MeasuredTree& side, const Options& options, Timing timing, const Progress& progress)
{
    const Profile& profile = side.index->profile();
    Spread spread = spreadOfSlowestRank(side, Period(profile, options.step, options.timeRange), timing, progress);
    // tfprof takes each op's mean by itself, and the gate must judge the total that the report shows.
    if (timing == Timing::OpTime && profile.mean == Mean::PerOp)
        spread.meanMicros = side.figures.scale(side.figures.total[ViewTree::root()], Figure::Time);
    return spread;
}

/// Says whether the question sets the whole steady steps of two recordings against each other, and both have a true
/// step.
bool comparesTrueSteps(const Question& question)
{
    const Options& options = question.options;
    const bool isOfWholeSteps = question.comparedSteps().isMean() && options.baselineStep == StepChoice() &&
                                !options.timeRange && options.accountTypes == Options().accountTypes &&
                                options.baselineAccountTypes.empty();
    return question.baseline && isOfWholeSteps && unprofiledStepMicros(question.index->profile()) &&
           unprofiledStepMicros(question.baseline->profile());
}

/// Neighbouring steps are slow together, so the noise is that between runs of steps. A single run has only its steps.
StepChange changeOfTrueStep(const Profile& now, const Profile& before)
{
    const double beforeMicros = *unprofiledStepMicros(before);
    StepChange step{beforeMicros, Change::between(beforeMicros, *unprofiledStepMicros(now)), false, true};
    std::vector<double> samples = unprofiledRunMicros(before);
    auto countNow = static_cast<double>(unprofiledRunMicros(now).size());
    if (samples.size() == 1) {
        samples = before.ranks.front().unprofiledMicros.front();
        countNow *= static_cast<double>(samples.size());
    }
    Spread spread{.steps = static_cast<double>(samples.size())};
    for (const double micros : samples)
        spread.add(micros);
    if (spread.steps > 1)
        step.change.noiseMicros = spread.noiseAgainst(countNow);
    return step;
}

[[noreturn]] void refuseVerdict(std::string_view reason)
{
    throw FileError(fmt::format("--fail_above can give no fair verdict: {}", reason));
}

void requireNo(const std::string& obstacle)
{
    if (!obstacle.empty())
        refuseVerdict(obstacle);
}

Judgement judgePeak(Question question, double percent, const Progress& progress)
{
    const Measure* live = measureWithKey(kLiveKey);
    question.options.select.emplace(live->key);
    const MeasuredTree whole = compare(question, progress);
    const double before = whole.baseline->valuesOf(live)->whole[ViewTree::root()];
    const double now = whole.figures.valuesOf(live)->whole[ViewTree::root()];
    if (std::isnan(before) || std::isnan(now))
        refuseVerdict(fmt::format("the {} has no peak memory", std::isnan(now) ? "recording" : "baseline"));
    if (now <= before * (1 + percent / 100))
        return {};
    return {true, fmt::format("peak memory went from {} to {}, more than {}% higher", units::bytes(before),
                              units::bytes(now), percent)};
}

Judgement judgeTime(const Question& question, Timing timing, double percent, const Progress& progress)
{
    constexpr double kMostNoiseShare = 0.25;
    const std::optional<StepChange> step = compareSteps(question, timing, progress);
    if (!step)
        refuseVerdict("one side has no times");
    if (!step->isUnprofiled) {
        requireNo(lostKernelsOf(question));
        requireNo(iterationMismatchOf(question));
    }

    const Change& change = step->change;
    const double noiseMicros = change.noiseMicros.value_or(0);
    const bool isBeyondLimit = change.micros > step->beforeMicros * percent / 100;
    const std::string figure = step->isUnprofiled ? "the step without the profiler"
                                                  : fmt::format("{}{} time", step->isOfJob ? "the slowest rank's " : "",
                                                                timing == Timing::WallTime ? "wall" : "total");
    const std::string growth =
        fmt::format("{} went from {} to {} ({}), more than {}%", figure, units::time(step->beforeMicros),
                    units::time(step->beforeMicros + change.micros), describePercent(change), percent);
    if (isBeyondLimit && !change.isWithinNoise())
        return {true, growth};
    if (noiseMicros > kMostNoiseShare * step->beforeMicros) {
        refuseVerdict(fmt::format("the baseline's steps vary so much that chance explains {} of its {}; record more "
                                  "steps, or on a quieter machine",
                                  units::time(noiseMicros), units::time(step->beforeMicros)));
    }
    if (!isBeyondLimit)
        return {};
    return {false, fmt::format("{}, but that is within the baseline's noise of {}, so it passes", growth,
                               units::time(noiseMicros))};
}

} // namespace

std::optional<StepChange> compareSteps(const Question& asked, Timing timing, const Progress& progress)
{
    if (timing == Timing::WallTime && comparesTrueSteps(asked))
        return changeOfTrueStep(asked.index->profile(), asked.baseline->profile());
    const Question question = aboutTheWhole(asked);
    const Options beforeOptions = baselineOptions(question.options);
    const MeasuredTree now = measureTree(question.index, question.view, question.options, progress);
    const MeasuredTree before = measureBaseline(question, beforeOptions, progress);
    if (!recordsFigure(*now.index, Figure::Time) || !recordsFigure(*before.index, Figure::Time))
        return std::nullopt;

    const Spread stepsNow = stepsOfSide(now, question.options, timing, progress);
    const Spread stepsBefore = stepsOfSide(before, beforeOptions, timing, progress);
    StepChange step{stepsBefore.meanMicros, Change::between(stepsBefore.meanMicros, stepsNow.meanMicros),
                    now.index->profile().ranks.size() > 1 || before.index->profile().ranks.size() > 1};
    if (stepsBefore.steps > 1)
        step.change.noiseMicros = stepsBefore.noiseAgainst(std::max(stepsNow.steps, 1.0));
    return step;
}

Gate usualGate(const Question& question)
{
    return comparesTrueSteps(question) ? Gate::WallTime : Gate::Time;
}

Judgement judgeGrowth(const Question& question, Gate gate, double percent, const Progress& progress)
{
    requireNo(rankMismatchOf(question));
    requireNo(lostEventsOf(question));
    if (gate == Gate::PeakBytes)
        return judgePeak(aboutTheWhole(question), percent, progress);
    return judgeTime(question, gate == Gate::WallTime ? Timing::WallTime : Timing::OpTime, percent, progress);
}

} // namespace opscope
