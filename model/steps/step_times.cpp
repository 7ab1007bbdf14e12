#include "steps/step_times.h"

#include "steps/coverage.h"

#include <cmath>
#include <numeric>

namespace opscope {
namespace {

std::vector<double> sortedTimesOf(const std::vector<StepTime>& steps, StepKind kind)
{
    std::vector<double> micros;
    for (const StepTime& step : steps) {
        if (step.kind == kind)
            micros.push_back(step.wallMicros);
    }
    std::sort(micros.begin(), micros.end());
    return micros;
}

void markOutliers(std::vector<StepTime>& steps, StepKind kind)
{
    constexpr double kRatio = 1.5;
    constexpr double kDeviations = 5;
    std::vector<double> values = sortedTimesOf(steps, kind);
    if (values.size() < 2)
        return;
    const std::size_t middle = (values.size() - 1) / 2;
    const double median = values[middle];
    for (double& value : values)
        value = std::abs(value - median);
    std::sort(values.begin(), values.end());

    for (StepTime& step : steps) {
        if (step.kind != kind || std::abs(step.wallMicros - median) <= kDeviations * values[middle])
            continue;
        step.isSlow = step.wallMicros > kRatio * median;
        step.isOutlier = step.isSlow || kRatio * step.wallMicros < median;
    }
}

} // namespace

std::vector<StepTime> stepTimesOf(const Profile& profile)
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
    for (const StepId id : profile.steps.ids()) {
        if (rankCounts[id] > 0)
            steps.push_back({id, profile.steps[id].number, profile.steps[id].kind, sums[id] / rankCounts[id]});
    }
    // A prefill takes as long as its prompts are, so a long one is no outlier.
    markOutliers(steps, StepKind::Plain);
    markOutliers(steps, StepKind::Decode);
    return steps;
}

std::vector<StepsOfKind> stepsByKind(const std::vector<StepTime>& steps)
{
    std::vector<StepsOfKind> kinds;
    for (const StepKind kind : {StepKind::Prefill, StepKind::Decode}) {
        const std::vector<double> micros = sortedTimesOf(steps, kind);
        if (const std::size_t count = micros.size(); count > 0) {
            const double median = std::midpoint(micros[(count - 1) / 2], micros[count / 2]);
            kinds.push_back({kind, std::ssize(micros), median, micros[(99 * count + 99) / 100 - 1]});
        }
    }
    return kinds;
}

std::string_view nameOf(StepKind kind)
{
    if (kind == StepKind::Plain)
        return {};
    return kind == StepKind::Prefill ? "prefill" : "decode";
}

} // namespace opscope
