#include "analysis/summary.h"

#include "analysis/comparison.h"
#include "analysis/findings/findings.h"
#include "base/text.h"
#include "base/units.h"

#include <fmt/format.h>

#include <algorithm>

namespace opscope {
namespace {

constexpr std::size_t kListed = 5;

double medianOf(std::vector<double> values)
{
    std::sort(values.begin(), values.end());
    return values[(values.size() - 1) / 2];
}

/// Each step's time is the mean over the ranks that have it. An outlier is half as long again as the median, or a third
/// shorter, and far outside the usual deviation.
std::vector<StepTime> stepTimes(const Profile& profile)
{
    Column<StepId, double> sums(profile.steps.size());
    Column<StepId, int> rankCounts(profile.steps.size());
    for (const RankCoverage& rank : coverageOf(profile, Period(profile, {StepChoice::Kind::Mean}))) {
        for (const RankCoverage::Part& part : rank.parts) {
            if (!part.step)
                continue;
            sums[part.step] += profile.micros(part.time.length());
            ++rankCounts[part.step];
        }
    }

    std::vector<StepTime> steps;
    std::vector<double> values;
    for (const StepId step : profile.steps.ids()) {
        if (rankCounts[step] == 0)
            continue;
        steps.push_back({profile.steps[step].number, sums[step] / rankCounts[step]});
        values.push_back(steps.back().wallMicros);
    }
    if (steps.size() < 2)
        return steps;
    const double median = medianOf(values);
    for (double& value : values)
        value = std::abs(value - median);
    const double deviation = medianOf(values);
    for (StepTime& step : steps) {
        step.isOutlier = (step.wallMicros > 1.5 * median || 1.5 * step.wallMicros < median) &&
                         std::abs(step.wallMicros - median) > 5 * deviation;
    }
    return steps;
}

std::int64_t countNestedSteps(const Column<StepId, Interval>& byStep)
{
    std::int64_t count = 0;
    Interval lastToEnd;
    for (const Interval& window : byStep) {
        if (lastToEnd.length() > 0 && window.start >= lastToEnd.start && window.end <= lastToEnd.end)
            ++count;
        if (window.end > lastToEnd.end)
            lastToEnd = window;
    }
    return count;
}

/// The mean over ranks of the wall time of `stepCount` steps.
Ticks meanWall(const Coverage& coverage, std::int64_t stepCount)
{
    Wide sum = 0;
    for (const RankCoverage& rank : coverage)
        sum += Wide{rank.windows().length()} * stepCount / rank.stepCount();
    return coverage.empty()
               ? 0
               : static_cast<Ticks>(std::min<Wide>(sum / std::ssize(coverage), std::numeric_limits<Ticks>::max()));
}

void keepLargest(std::vector<Ranked>& list)
{
    std::erase_if(list, [](const Ranked& entry) { return entry.micros == 0; });
    std::stable_sort(list.begin(), list.end(),
                     [](const Ranked& a, const Ranked& b) { return std::abs(a.micros) > std::abs(b.micros); });
    list.resize(std::min(list.size(), kListed));
}

Link linkTo(const Report& report, RowId row)
{
    return {report.view,
            {report.view == &kOpView ? "-show_name_regexes" : "-start_name_regexes", regexFor(report.name(row))}};
}

std::vector<Ranked> topRows(const Report& report)
{
    // A lone scope at the top says nothing, so look inside it.
    std::vector<RowId> rows = report.children(Report::root());
    while (report.view == &kScopeView && !rows.empty() && report.share(report.total(rows[0])) > 0.99 &&
           !report.children(rows[0]).empty())
        rows = report.children(rows[0]);
    rows.resize(std::min(rows.size(), kListed + 2));
    std::vector<Ranked> list;
    for (const RowId row : rows) {
        if (report.view != &kCodeView || report.node(row).frame)
            list.push_back({report.name(row), report.micros(report.weight(row)), report.share(report.weight(row)),
                            linkTo(report, row)});
    }
    keepLargest(list);
    if (report.view == &kCodeView) {
        for (Ranked& entry : list)
            entry.link.words.insert(entry.link.words.end(), {"-fold_library", "true", "-bottom_up", "true"});
    }
    return list;
}

std::vector<Ranked> changedRows(const Report& comparison)
{
    const double whole = std::abs(comparison.change(Report::root()).micros);
    std::vector<Ranked> list;
    for (const RowId row : concentratedChanges(comparison)) {
        const double micros = comparison.change(row).micros;
        list.push_back(
            {comparison.name(row), micros, whole == 0 ? 0 : std::abs(micros) / whole, linkTo(comparison, row)});
    }
    keepLargest(list);
    return list;
}

/// By rank, its microseconds in collectives in each step of `shared`.
std::map<RankId, double> communicationByRank(const Profile& profile, const Coverage& shared)
{
    std::map<RankId, double> micros;
    for (const AcceleratorUse& use : measureAccelerators(profile, shared))
        micros[use.rank] = std::max(micros[use.rank], use.microsPerStep(profile, use.allCommunication));
    if (!micros.empty())
        return micros;

    std::map<RankId, Intervals> onHost;
    for (const RunId run : profile.runs.ids()) {
        if (profile.runs.work[run] == WorkKind::Collective)
            onHost[profile.rankOf(run)].push_back({profile.runs.start[run], profile.runs.end(run)});
    }
    for (const RankCoverage& rank : shared) {
        const Ticks ticks = rank.windows().covered(unionOf(std::move(onHost[rank.rank])));
        micros[rank.rank] = profile.micros(ticks) / static_cast<double>(rank.stepCount());
    }
    return micros;
}

/// A rank waits for the others inside its collectives, so the one that arrives last spends the least time there.
void findSlowestRank(Summary& summary, const Coverage& shared)
{
    constexpr double kNotableDifference = 0.02;
    const Profile& profile = summary.profile();
    if (shared.size() < 2)
        return;
    const std::map<RankId, double> waits = communicationByRank(profile, shared);
    if (waits.size() < 2)
        return;
    const auto [least, most] = std::ranges::minmax_element(waits, {}, [](const auto& entry) { return entry.second; });
    if (most->second - least->second < kNotableDifference * wallMicrosPerStep(profile, shared))
        return;
    summary.slowestRank = profile.rankName(least->first);
    summary.slowestRankEvidence =
        fmt::format("it spends {} in communication, where {} spends {}", summary.describe(least->second),
                    profile.rankName(most->first), units::time(most->second));
}

void addIdleCauses(Summary& summary, const Progress& progress)
{
    std::vector<ExplainedGap> gaps = explainGaps(*summary.index, summary.accelerators, progress);
    Ticks idle = 0;
    for (const AcceleratorUse& use : summary.accelerators)
        idle += use.idle;
    std::map<std::string, Ticks> byFrame;
    for (const ExplainedGap& gap : gaps) {
        if (!gap.frame.empty())
            byFrame[gap.frame] += gap.time.length();
    }
    for (const auto& entry : byFrame)
        summary.idleByFrame.push_back({entry.first, summary.perStep(entry.second),
                                       static_cast<double>(entry.second) / static_cast<double>(idle)});
    keepLargest(summary.idleByFrame);
    gaps.resize(std::min(gaps.size(), kListed));
    summary.longestGaps = std::move(gaps);
}

void addTopLists(Summary& summary, const Question& question, const Options& options, const Progress& progress)
{
    const auto ask = [&](const View* view, const Options& asked) {
        return answer({question.index, nullptr, view, asked}, progress);
    };
    const Report types = ask(&kOpView, options);
    summary.topTypes = topRows(types);
    if (summary.profile().runs.any(RunKind::Cpu))
        summary.cpuMicros = types.value(types.total(Report::root()), Figure::CpuTime);
    if (!summary.accelerators.empty())
        summary.acceleratorMicros = types.value(types.total(Report::root()), Figure::AcceleratorTime);
    summary.topScopes = topRows(ask(&kScopeView, options));
    Options lines = options;
    lines.maxDepth = 2;
    lines.foldLibrary = lines.bottomUp = true;
    summary.topLines = topRows(ask(&kCodeView, lines));
    if (!question.compares())
        return;
    Question changes{question.index, question.baseline, &kScopeView, options};
    changes.options.maxDepth = Options::kAnyDepth;
    changes.options.orderBy = "delta";
    // Two ranks of one recording are told apart by what is counted.
    if (!question.options.baselineAccountTypes.empty())
        changes.options.accountTypes = question.options.accountTypes;
    changes.options.baselineStep = question.options.baselineStep;
    changes.options.baselineAccountTypes = question.options.baselineAccountTypes;
    const Report comparison = answer(changes, progress);
    summary.change = comparison.change(Report::root());
    summary.baselineMicros = comparison.baselineMicros(Report::root());
    summary.changedScopes = changedRows(comparison);
}

} // namespace

std::string Summary::describe(double microsPerStep) const
{
    return units::time(microsPerStep) + (steps.empty() ? "" : " a step");
}

std::vector<std::string> Summary::deviceNames() const
{
    std::set<StringId> seen;
    std::vector<std::string> names;
    for (const Device& device : profile().devices) {
        const StringId name = device.accelerator ? device.accelerator : device.name;
        if (device.role != DeviceRole::Other && seen.insert(name).second)
            names.push_back(shortDeviceName(profile().strings[name]));
    }
    std::sort(names.begin(), names.end(), text::naturalLess);
    return names;
}

std::string Summary::laneName(LaneId id) const
{
    const Lane& lane = profile().lanes[id];
    const std::string device = shortDeviceName(profile().strings[profile().devices[lane.device].name]);
    return lane.name ? fmt::format("{} {}", device, profile().strings[lane.name]) : device;
}

Summary summarize(const Question& question, const Progress& progress)
{
    const Profile& profile = question.index->profile();
    Options options;
    options.orderBy = "micros";
    options.step = question.options.step.kind == StepChoice::Kind::One ? question.options.step
                                                                       : StepChoice{StepChoice::Kind::Mean};
    const Period period(profile, options.step);
    const Coverage coverage = coverageOf(profile, period);

    Summary summary{question.index, period.description(), stepTimes(profile)};
    summary.nestedSteps = countNestedSteps(stepWindows(profile));
    for (const RankCoverage& rank : coverage)
        summary.stepCount = std::max(summary.stepCount, rank.stepCount());
    summary.wall = meanWall(coverage, summary.stepCount);
    summary.hasAccelerator = std::any_of(profile.devices.begin(), profile.devices.end(),
                                         [](const Device& d) { return static_cast<bool>(d.accelerator); });

    summary.accelerators = measureAccelerators(profile, coverage);
    progress.check();
    if (summary.accelerators.empty())
        summary.hostLanes = measureHostLanes(profile, coverage);

    const Coverage trusted = sharedByAllRanks(withoutUnrecorded(profile, coverage));
    findSlowestRank(summary, trusted);
    addIdleCauses(summary, progress);
    addTopLists(summary, question, options, progress);
    summary.findings = findProblems(summary, period, trusted);
    return summary;
}

} // namespace opscope
