#include "steps/step_passes.h"

#include "passes/cause_chains.h"
#include "profile/intervals.h"
#include "steps/step_spans.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <map>
#include <utility>

namespace opscope {
namespace {

std::map<RankId, StepSpans> spansByRank(const Profile& profile, const Clues& clues)
{
    std::map<RankId, std::vector<StepSpans::Span>> listed;
    for (const Clues::StepMarker& marker : clues.stepSpans) {
        const StepSpans::Span span{profile.runs.start[marker.run], profile.runs.end(marker.run), marker.step};
        listed[profile.rankOf(marker.run)].push_back(span);
    }
    std::map<RankId, StepSpans> spans;
    for (auto& entry : listed)
        spans.emplace(entry.first, std::move(entry.second));
    return spans;
}

void findStepsByTime(ProfileBuilder& builder, const Clues& clues)
{
    const Profile& profile = builder.profile();
    const Runs& runs = profile.runs;
    const std::map<RankId, StepSpans> spansOfRank = spansByRank(profile, clues);
    for (const LaneId id : clues.lanes) {
        const Lane& lane = profile.lanes[id];
        const auto spans = spansOfRank.find(profile.devices[lane.device].rank);
        if (spans == spansOfRank.end())
            continue;
        for (const RunId run : lane.runs) {
            const RunId onHost = runs.launcher[run] ? runs.launcher[run] : run;
            if (clues.roles[run] != SliceRole::Other)
                builder.setStep(run, spans->second.at(runs.start[onHost]));
        }
    }
}

void findStepsByCause(ProfileBuilder& builder, const Clues& clues)
{
    absl::flat_hash_map<RunId, StepId> stepOfRoot;
    for (const Clues::StepMarker& root : clues.stepRoots)
        stepOfRoot[root.run] = root.step;
    const CauseChains chains(builder.profile().runs, clues);
    const PerRun<RunId> roots = chains.firstWhere([&](RunId run) { return stepOfRoot.contains(run); });
    // Neighbours mostly share a root, so its step is looked up only when the root changes.
    RunId root;
    StepId step;
    for (const RunId run : clues.runs) {
        if (!roots[run] || clues.roles[run] == SliceRole::Other)
            continue;
        if (roots[run] != root) {
            root = roots[run];
            step = stepOfRoot[root];
        }
        builder.setStep(run, step);
    }
}

/// Widens `extent`, or starts it if it is none.
void include(std::optional<Interval>& extent, Interval more)
{
    if (extent)
        extent = Interval{std::min(extent->start, more.start), std::max(extent->end, more.end)};
    else
        extent = more;
}

/// Returns the part of `extent` that is its step's own, where `previous` is the extent of the step before it.
Interval windowAfter(Interval previous, Interval extent)
{
    const bool follows = previous.start < extent.start && previous.end < extent.end;
    return {follows ? std::max(extent.start, previous.end) : extent.start, extent.end};
}

/// The times of one rank's step while they are being measured.
struct StepExtent {
    std::optional<Interval> all;
    Ticks hostEnd = 0;
    Ticks acceleratorEnd = 0;
};

/// The same for the whole rank.
struct RankExtents {
    std::optional<Interval> ops;
    Ticks hostEnd = 0;
    std::map<StepId, StepExtent> steps;
};

void measureLane(const Profile& profile, const Lane& lane, RankExtents& extents)
{
    const Runs& runs = profile.runs;
    const bool isOnAccelerator = profile.devices[lane.device].role == DeviceRole::Execution;
    // Neighbours are mostly in one step, so its entry is looked up only when the step changes.
    StepId currentStep;
    StepExtent* currentExtent = nullptr;
    for (const RunId run : lane.runs) {
        const Interval time{runs.start[run], runs.end(run)};
        if (runs.isSummed(run))
            include(extents.ops, time);
        if (runs.kind[run] == RunKind::Cpu)
            extents.hostEnd = std::max(extents.hostEnd, time.end);
        if (!runs.step[run] || runs.kind[run] == RunKind::PythonFrame)
            continue;
        if (runs.step[run] != currentStep) {
            currentStep = runs.step[run];
            currentExtent = &extents.steps[currentStep];
        }
        include(currentExtent->all, time);
        Ticks& end = isOnAccelerator ? currentExtent->acceleratorEnd : currentExtent->hostEnd;
        end = std::max(end, time.end);
    }
}

} // namespace

void findSteps(ProfileBuilder& builder, const Clues& clues)
{
    // A root overrules a span, so roots come second.
    findStepsByTime(builder, clues);
    if (!clues.stepRoots.empty())
        findStepsByCause(builder, clues);
}

void sortSteps(Profile& profile)
{
    const auto hasLowerNumber = [](const Step& a, const Step& b) { return a.number < b.number; };
    if (std::is_sorted(profile.steps.begin(), profile.steps.end(), hasLowerNumber))
        return;
    const Column<StepId, Step> unsorted = profile.steps;
    std::sort(profile.steps.begin(), profile.steps.end(), hasLowerNumber);
    Column<StepId, StepId> newIds;
    for (const Step& step : unsorted)
        newIds.push_back(profile.steps.find(step.number));

    for (StepId& step : profile.runs.step) {
        if (step)
            step = newIds[step];
    }
    for (OpRecord& record : profile.opRecords) {
        if (record.step)
            record.step = newIds[record.step];
    }
}

void measureExtents(Profile& profile)
{
    for (const RunId run : profile.runs.ids())
        profile.end = std::max(profile.end, profile.runs.end(run));

    Column<RankId, RankExtents> extentsOfRank(profile.ranks.size());
    for (const Lane& lane : profile.lanes)
        measureLane(profile, lane, extentsOfRank[profile.devices[lane.device].rank]);

    Column<StepId, std::optional<Interval>> extentOfStep(profile.steps.size());
    for (const RankId id : profile.ranks.ids()) {
        Rank& rank = profile.ranks[id];
        rank.recorded = extentsOfRank[id].ops.value_or(Interval());
        rank.hostEnd = extentsOfRank[id].hostEnd;
        // A step that is a turn of a loop already has an extent, which holds the time between its ops and the next's.
        for (const RankStep& known : std::exchange(profile.steps.byRank[id], {}))
            include(extentsOfRank[id].steps[known.step].all, known.extent);
        Interval previous;
        for (const auto& [step, measured] : extentsOfRank[id].steps) {
            const Interval extent = *measured.all;
            Interval window = windowAfter(previous, extent);
            window.start = std::clamp(rank.backlogEnd, window.start, window.end);
            const Ticks hostEnd = extent.end > measured.acceleratorEnd ? extent.end : measured.hostEnd;
            profile.steps.byRank[id].push_back({step, extent, window, hostEnd});
            previous = extent;
            include(extentOfStep[step], extent);
        }
    }
    Interval previous;
    for (const StepId id : profile.steps.ids()) {
        Step& step = profile.steps[id];
        step.extent = extentOfStep[id].value_or(Interval());
        step.window = windowAfter(std::exchange(previous, step.extent), step.extent);
    }
}

} // namespace opscope
