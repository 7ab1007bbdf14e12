#include "diagnosis/summary.h"

#include "base/parallel.h"
#include "base/text.h"
#include "base/units.h"
#include "diagnosis/findings/plan.h"
#include "diagnosis/rankings.h"
#include "query/figures/live_memory.h"
#include "query/figures/op_figures.h"
#include "query/figures/wall_figures.h"
#include "query/what_if.h"

#include <fmt/format.h>

#include <algorithm>

namespace opscope {
namespace {

std::int64_t countNestedSteps(const StepTable& steps)
{
    std::int64_t count = 0;
    Interval lastToEnd;
    for (const Step& step : steps) {
        const Interval window = step.window;
        if (lastToEnd.length() > 0 && window.start >= lastToEnd.start && window.end <= lastToEnd.end)
            ++count;
        if (window.end > lastToEnd.end)
            lastToEnd = window;
    }
    return count;
}

/// Returns the wall time of `stepCount` steps, as the mean over ranks.
Ticks meanWall(const Coverage& coverage, std::int64_t stepCount)
{
    Wide sum = 0;
    for (const RankCoverage& rank : coverage)
        sum += Wide{rank.windows().length()} * stepCount / rank.stepCount();
    return coverage.empty()
               ? 0
               : static_cast<Ticks>(std::min<Wide>(sum / std::ssize(coverage), std::numeric_limits<Ticks>::max()));
}

double microsBetweenSteps(const Profile& profile, const Coverage& coverage)
{
    double sum = 0;
    for (const RankCoverage& rank : coverage) {
        const IntervalSet windows = RankCoverage{rank.rank, rank.parts}.windows();
        const Ticks between = windows.all().back().end - windows.all().front().start - windows.length();
        sum += profile.micros(between) / static_cast<double>(std::max<std::int64_t>(rank.stepCount() - 1, 1));
    }
    return coverage.empty() ? 0 : sum / static_cast<double>(coverage.size());
}

void findSlowestRank(Summary& summary, const Period& period)
{
    const Profile& profile = summary.profile();
    if (profile.ranks.size() > 1)
        summary.straggler = findStraggler(profile, jobOf(*summary.index), period);
    if (summary.straggler)
        summary.slowestRank = profile.rankName(summary.straggler->rank);
}

/// Returns a sentence that says which part of `all` is `judged`. It is empty if all of it is.
std::string describeBasis(const Coverage& judged, const Coverage& all)
{
    const auto lengthOf = [](const Coverage& coverage) {
        Wide sum = 0;
        for (const RankCoverage& rank : coverage)
            sum += rank.windows().length();
        return static_cast<double>(sum);
    };
    constexpr double kNearlyAll = 0.99;
    if (lengthOf(judged) >= kNearlyAll * lengthOf(all))
        return {};
    const std::string time =
        judged.front().parts.front().step ? "the " + units::counted(judged.front().stepCount(), "step") : "the time";
    if (all.size() == 1)
        return fmt::format("That is of {} in which the accelerator's work was recorded.", time);
    const std::string ranks =
        judged.size() == all.size() ? "all ranks" : fmt::format("{} of the {} ranks", judged.size(), all.size());
    return fmt::format("That is of {} that {} recorded in full.", time, ranks);
}

void addIdleCauses(Summary& summary, const Coverage& coverage, const Progress& progress)
{
    std::vector<ExplainedGap> gaps = explainGaps(*summary.index, summary.accelerators, coverage, progress);
    Ticks idle = 0;
    for (const AcceleratorUse& use : summary.accelerators)
        idle += use.idle;
    std::map<std::string, Ticks> byFrame;
    for (const ExplainedGap& gap : gaps) {
        if (gap.frame)
            byFrame[frameLabel(summary.profile(), gap.frame)] += gap.time.length();
    }
    for (const auto& entry : byFrame)
        summary.idleByFrame.push_back({entry.first, summary.perStep(entry.second),
                                       static_cast<double>(entry.second) / static_cast<double>(idle)});
    keepLargest(summary.idleByFrame);
    gaps.resize(std::min(gaps.size(), kRankedCount));
    summary.longestGaps = std::move(gaps);
}

void addOpTimes(Summary& summary, const Period& period)
{
    const Figures all = opFiguresOf(*summary.index, period, summary.peaks)->sum();
    if (summary.profile().slices.any(SliceKind::Cpu))
        summary.cpuMicros = period.scale()(all, Figure::CpuTime);
    if (!summary.accelerators.empty())
        summary.acceleratorMicros = period.scale()(all, Figure::AcceleratorTime);
}

void addChange(Summary& summary, const Question& question, const Options& options, const Progress& progress)
{
    Question changes{question.index, question.baseline, &kScopeView, options};
    changes.options.maxDepth = Options::kAnyDepth;
    changes.options.orderBy = "delta";
    changes.options.select.emplace(kWallKey);
    // When two ranks of one recording are compared, the account-type regexes tell the two sides apart.
    if (!question.options.baselineAccountTypes.empty())
        changes.options.accountTypes = question.options.accountTypes;
    changes.options.baselineStep = question.options.baselineStep;
    changes.options.baselineAccountTypes = question.options.baselineAccountTypes;

    const Report comparison = answer(changes, progress);
    summary.change = comparison.change(Report::root());
    summary.baselineMicros = comparison.baselineMicros(Report::root());
    summary.changedScopes = changedRows(comparison);
    changes.options.peaks = question.options.peaks;
    summary.sides = compareHeadlines(changes, comparison);
    summary.wallChanges = wallChangesOf(changes, progress);
    if (const double change = comparison.wallChangeOf(ViewTree::root()); !std::isnan(change))
        summary.wallChangeMicros = change;
    summary.stepChange = compareSteps(changes, Timing::WallTime, progress);
    summary.warningCount = warningsOf(question).size();
    summary.differences = differencesOf(question);
}

} // namespace

std::string Summary::describe(double microsPerStep) const
{
    return units::time(microsPerStep) + (isPerStep ? " a step" : "");
}

std::vector<std::string> Summary::deviceNames() const
{
    std::set<StringId> seen;
    std::vector<std::string> names;
    for (const Device& device : profile().devices) {
        const StringId name = device.accelerator ? device.accelerator : device.name;
        const bool isListed = device.role != DeviceRole::Other || profile().slices.size() == 0;
        if (isListed && seen.insert(name).second)
            names.push_back(shortDeviceName(profile().strings[name]));
    }
    std::sort(names.begin(), names.end(), text::naturalLess);
    return names;
}

std::int64_t recordedRankCount(const Profile& profile)
{
    return std::ranges::count_if(profile.ranks, [](const Rank& rank) { return rank.recorded.length() > 0; });
}

std::string_view Summary::modelOf(const AcceleratorUse& use) const
{
    for (const Device& device : profile().devices) {
        if (device.accelerator == use.name && device.gpu)
            return profile().strings[profile().gpus[device.gpu].model];
    }
    return {};
}

std::string Summary::laneName(LaneId id) const
{
    const Lane& lane = profile().lanes[id];
    const std::string device = shortDeviceName(profile().strings[profile().devices[lane.device].name]);
    return lane.name ? fmt::format("{} {}", device, profile().strings[lane.name]) : device;
}

namespace {

/// Computes all of the summary but what became of the baseline's findings. `later` is as for `makePlan`. Of a baseline
/// only the plan is wanted, so its summary has no top lists, idle causes or verdict.
Summary summarizeRun(const Question& question, const Plan* later, const Progress& progress)
{
    const Profile& profile = question.index->profile();
    requireWholeRecording(profile);
    Options options;
    options.orderBy = "micros";
    options.step = stepOfSummary(question.options.step);
    options.timeRange = question.options.timeRange;
    const Period period(profile, options.step, options.timeRange);
    const Coverage coverage = coverageOf(profile, period);

    const bool isBaseline = later != nullptr;
    const CoreShare cores(coresWorthUsingFor(profile.slices.size()));
    // The top lists depend on no other part of the summary, so other threads compute them meanwhile.
    const auto listsBy = [&](std::string_view order) {
        Options ordered = options;
        ordered.orderBy = order;
        return inBackground([&question, &progress, isBaseline, ordered] {
            return isBaseline ? TopLists() : topListsOf(question.index, ordered, progress);
        });
    };
    auto byOpTime = listsBy(options.orderBy);
    auto byWallTime = listsBy(kWallKey);
    // The critical path takes the longest, and is not needed until the wall time is split.
    auto path = inBackground([&] { criticalPathOf(*question.index, progress); });
    Summary summary{question.index,    question.baseline, period.description(),
                    notesOf(question), period.step(),     stepTimesOf(profile)};
    summary.stepKinds = stepsByKind(summary.steps);
    summary.isPerStep = !profile.steps.empty() && !options.timeRange;
    summary.microsBetweenSteps = microsBetweenSteps(profile, coverage);
    summary.nestedSteps = countNestedSteps(profile.steps);
    for (const RankCoverage& rank : coverage)
        summary.stepCount = std::max(summary.stepCount, rank.stepCount());
    summary.wall = meanWall(coverage, summary.stepCount);
    summary.hasAccelerator = std::any_of(profile.devices.begin(), profile.devices.end(),
                                         [](const Device& d) { return static_cast<bool>(d.accelerator); });

    summary.accelerators = measureAccelerators(profile, coverage);
    summary.peaks = question.options.peaks;
    summary.utilisation = measureUtilisation(*question.index, summary.accelerators, coverage, summary.peaks);
    progress.check();
    if (summary.accelerators.empty())
        summary.hostLanes = measureHostLanes(profile, coverage);

    const Coverage trusted =
        profile.isPartialExport ? Coverage() : sharedByAllRanks(withoutUnrecorded(profile, coverage));
    findSlowestRank(summary, period);
    addOpTimes(summary, period);
    summary.kernelClasses = kernelClassesOf(profile, period);
    path.get();
    const bool hasVerdict = !trusted.empty() && !profile.lacksAcceleratorStreams;
    summary.split = splitWallTime(*question.index, hasVerdict ? trusted : coverage, progress);
    summary.stepMicros = wallMicrosPerStep(profile, hasVerdict ? trusted : coverage);
    summary.setApart = measureSetApartTime(profile);
    summary.isSteady = period.isSteady();
    PlanSoFar inspection(summary, period, trusted, progress);
    // The idle gaps and the verdict use nothing that the rules change, and the rules use neither.
    auto idleCauses = inBackground([&] {
        if (!isBaseline)
            addIdleCauses(summary, coverage, progress);
    });
    auto verdict =
        inBackground([&] { return hasVerdict && !isBaseline ? std::optional(judge(inspection)) : std::nullopt; });
    if (hasVerdict)
        summary.basisOfVerdict = describeBasis(trusted, coverage);

    if (question.compares())
        addChange(summary, question, options, progress);
    if (!question.options.whatIfs.empty()) {
        options.whatIfs = question.options.whatIfs;
        summary.prediction = predict({question.index, nullptr, &kCodeView, options}, progress);
    }
    if (const std::optional<LiveMemory> memory = chooseMemory(*question.index, options, period)) {
        summary.peakBytes = memory->pool->bytesAt(memory->peak);
        summary.fullestPool = memory->pool->name;
        summary.capacityBytes = memory->pool->capacityBytes;
    }
    summary.plan = makePlan(inspection, later);
    summary.verdict = verdict.get();
    idleCauses.get();

    summary.byOpTime = byOpTime.get();
    summary.byWallTime = byWallTime.get();
    return summary;
}

} // namespace

Summary summarize(const Question& question, const Progress& progress)
{
    Summary summary = summarizeRun(question, nullptr, progress);
    if (!question.baseline)
        return summary;
    Question before{question.baseline, nullptr, question.view, baselineOptions(question.options)};
    before.options.baselineStep = {};
    before.options.baselineAccountTypes.clear();
    before.options.whatIfs.clear();
    const Plan planBefore = summarizeRun(before, &summary.plan, progress).plan;
    summary.predictedSavingMicros = planBefore.microsSavedByGone;
    for (const Finding& finding : planBefore.findings)
        summary.outcomes.push_back({finding, stateOf(finding, planBefore, summary.plan)});
    return summary;
}

} // namespace opscope
