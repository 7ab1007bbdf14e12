#include "steps/found_steps.h"

#include "base/memo.h"
#include "base/text.h"
#include "steps/step_names.h"
#include "steps/step_spans.h"

#include <re2/re2.h>

#include <map>
#include <numeric>

namespace opscope {
namespace {

using Spans = std::vector<StepSpans::Span>;

/// From the start of each rank's first op on the host to the end of its last.
Column<RankId, Interval> hostExtents(const Profile& profile)
{
    Column<RankId, Interval> extents(profile.ranks.size(), {std::numeric_limits<Ticks>::max(), 0});
    for (const RunId run : profile.runs.ids()) {
        if (profile.runs.kind[run] != RunKind::Cpu)
            continue;
        Interval& extent = extents[profile.rankOf(run)];
        extent = {std::min(extent.start, profile.runs.start[run]), std::max(extent.end, profile.runs.end(run))};
    }
    return extents;
}

Spans spansOf(const Runs& runs, const std::vector<RunId>& markers, const std::vector<StepId>& steps, StepShape shape,
              Interval host)
{
    Spans spans;
    for (const RunId marker : markers)
        spans.push_back({runs.start[marker], runs.end(marker), steps[spans.size()]});
    if (spans.empty() || shape == StepShape::Around)
        return spans;

    if (shape == StepShape::Closing) {
        Ticks previousEnd = std::min(host.start, spans.front().start);
        for (StepSpans::Span& span : spans)
            span.start = std::exchange(previousEnd, span.end);
        return spans;
    }
    for (std::size_t next = 1; next < spans.size(); ++next)
        spans[next - 1].end = spans[next].start;
    // Nothing marks the end of the last step, so it is taken to be as long as the one before it.
    StepSpans::Span& last = spans.back();
    if (spans.size() > 1) {
        const Ticks usualLength = last.start - spans[spans.size() - 2].start;
        last.end = std::max(last.end, std::min(last.start + usualLength, host.end));
    }
    return spans;
}

/// Returns the numbers that markers such as `iteration 41` state. It gives none unless every marker has one and they
/// rise.
std::optional<std::vector<std::int64_t>> statedNumbersOf(const Profile& profile, const std::vector<RunId>& markers)
{
    static const RE2 kOneNumber(R"(\D*(\d{1,15})\D*)");
    std::vector<std::int64_t> numbers;
    for (const RunId marker : markers) {
        std::int64_t number = 0;
        const bool isNumbered =
            profile.hasRole(marker, OpRole::Annotation) && RE2::FullMatch(profile.name(marker), kOneNumber, &number);
        if (!isNumbered || (!numbers.empty() && number <= numbers.back()))
            return std::nullopt;
        numbers.push_back(number);
    }
    return numbers;
}

/// Gives the profile a step for each number that any rank has, and returns the steps of each rank's markers.
Column<RankId, std::vector<StepId>> numberSteps(Profile& profile, const StepMarkers& markers, StepShape shape)
{
    Column<RankId, std::vector<std::int64_t>> numbersOfRank;
    std::vector<std::int64_t> allNumbers;
    profile.steps.source.statesNumbers = false;
    for (const std::vector<RunId>& ofRank : markers) {
        std::vector<std::int64_t> numbers(ofRank.size());
        std::iota(numbers.begin(), numbers.end(), 0);
        // The number in a server's annotation counts its requests or tokens.
        if (const auto stated = statedNumbersOf(profile, ofRank);
            stated && !stated->empty() && shape != StepShape::Serving) {
            numbers = *stated;
            profile.steps.source.statesNumbers = true;
        }
        allNumbers.insert(allNumbers.end(), numbers.begin(), numbers.end());
        numbersOfRank.push_back(std::move(numbers));
    }
    profile.steps.setNumbers(std::move(allNumbers));

    Column<RankId, std::vector<StepId>> steps(markers.size());
    for (const RankId rank : markers.ids()) {
        for (const std::int64_t number : numbersOfRank[rank])
            steps[rank].push_back(profile.steps.find(number));
    }
    return steps;
}

/// Returns the position of a step's span among `spans`, which must hold it.
std::size_t positionOf(const Spans& spans, StepId step)
{
    return static_cast<std::size_t>(std::ranges::lower_bound(spans, step, std::less(), &StepSpans::Span::step) -
                                    spans.begin());
}

StepId stepOfRun(const Profile& profile, RunId run, const Spans& spans, const StepSpans& finder)
{
    const Runs& runs = profile.runs;
    const RunId launch = runs.launcher[run];
    if (!runs.isSummed(run))
        return {};
    if (runs.kind[run] == RunKind::Accelerator) {
        const bool isBacklog = !launch && runs.end(run) <= profile.ranks[profile.rankOf(run)].backlogEnd;
        return isBacklog ? StepId() : finder.at(runs.start[launch ? launch : run]);
    }

    // An annotation around the whole loop, or around a step of another kind, may start within a step too.
    const StepId step = finder.at(runs.start[run]);
    const bool outlastsStep =
        step && profile.hasRole(run, OpRole::Annotation) && runs.end(run) > spans[positionOf(spans, step)].end;
    return outlastsStep ? StepId() : step;
}

} // namespace

StepMarkers outermostOnOneThread(const Profile& profile, const std::vector<RunId>& matches)
{
    struct OnLane {
        std::vector<RunId> runs;
        Wide time = 0;
    };
    const Runs& runs = profile.runs;
    std::map<LaneId, OnLane> byLane;
    for (const RunId run : matches) {
        OnLane& onLane = byLane[runs.lane[run]];
        if (!onLane.runs.empty() && runs.start[run] < runs.end(onLane.runs.back()))
            continue;
        onLane.runs.push_back(run);
        onLane.time += runs.duration[run];
    }

    StepMarkers markers(profile.ranks.size());
    Column<RankId, Wide> mostTime(profile.ranks.size(), -1);
    for (auto& [lane, onLane] : byLane) {
        const RankId rank = profile.devices[profile.lanes[lane].device].rank;
        if (onLane.time > mostTime[rank]) {
            mostTime[rank] = onLane.time;
            markers[rank] = std::move(onLane.runs);
        }
    }
    return markers;
}

void replaceSteps(Profile& profile, const StepMarkers& markers, StepShape shape, StepSource source)
{
    constexpr double kLongestSchedulingMicros = 50'000;
    Runs& runs = profile.runs;
    const Column<RankId, Interval> hosts = hostExtents(profile);
    profile.steps.source = std::move(source);
    const Column<RankId, std::vector<StepId>> steps = numberSteps(profile, markers, shape);
    Column<RankId, Spans> spans;
    Column<RankId, StepSpans> finders;

    for (const RankId rank : profile.ranks.ids()) {
        spans.push_back(spansOf(runs, markers[rank], steps[rank], shape, hosts[rank]));
        finders.emplace_back(spans[rank]);

        profile.steps.byRank[rank].clear();
        for (const StepSpans::Span& span : spans[rank])
            profile.steps.byRank[rank].push_back({.step = span.step, .extent = {span.start, span.start}});
    }

    for (const RunId run : runs.ids()) {
        const RankId rank = profile.rankOf(run);
        runs.step[run] = stepOfRun(profile, run, spans[rank], finders[rank]);
        if (const StepId step = runs.step[run]) {
            Interval& extent = profile.steps.byRank[rank][positionOf(spans[rank], step)].extent;
            extent.end = std::max(extent.end, runs.end(run));
        }
    }
    for (OpRecord& record : profile.opRecords)
        record.step = record.device ? finders[profile.devices[record.device].rank].at(record.time) : StepId();

    for (const RankId rank : profile.ranks.ids()) {
        for (RankStep& step : profile.steps.byRank[rank]) {
            const Ticks spanEnd = spans[rank][positionOf(spans[rank], step.step)].end;
            const bool waitsForRequests =
                shape == StepShape::Serving && profile.micros(spanEnd - step.extent.end) > kLongestSchedulingMicros;
            if (!waitsForRequests)
                step.extent.end = std::max(step.extent.end, spanEnd);
        }
    }
}

void findStepKinds(Profile& profile)
{
    const Runs& runs = profile.runs;
    if (profile.steps.empty() || !profile.runsPython)
        return;
    Memo<StringId, StepKind> kinds;
    for (const RunId run : runs.ids()) {
        if (!runs.step[run] || !profile.hasRole(run, OpRole::Annotation))
            continue;
        const StepKind kind =
            kinds.get(runs.name[run], [&] { return kindOfServingStep(profile.strings[runs.name[run]]); });
        Step& step = profile.steps[runs.step[run]];
        if (kind != StepKind::Plain && step.kind != StepKind::Prefill)
            step.kind = kind;
    }
}

} // namespace opscope
