#include "steps/step_times.h"

#include "base/statistics.h"
#include "profile/digest.h"
#include "steps/coverage.h"

#include <cmath>
#include <numeric>

namespace opscope {
namespace {

std::vector<double> timesOf(const std::vector<StepTime>& steps, StepKind kind)
{
    std::vector<double> micros;
    for (const StepTime& step : steps) {
        if (step.kind == kind)
            micros.push_back(step.wallMicros - step.profilerMicros);
    }

    return micros;
}

/// Says whether the slow steps are a pattern of the program's. They must come at even distances, and if there are only
/// two, no other may have been due before or after them.
bool recur(const std::vector<std::ptrdiff_t>& slowPositions, std::ptrdiff_t firstSteady, std::ptrdiff_t stepCount)
{
    if (slowPositions.size() < 2)
        return false;
    const std::ptrdiff_t distance = slowPositions[1] - slowPositions[0];
    const auto isUneven = [&](std::ptrdiff_t a, std::ptrdiff_t b) { return b - a != distance; };
    if (distance < 2 || std::ranges::adjacent_find(slowPositions, isUneven) != slowPositions.end())
        return false;
    return slowPositions.size() > 2 ||
           (slowPositions.front() - firstSteady < distance && stepCount - slowPositions.back() <= distance);
}

void markOutliers(std::vector<StepTime>& steps, StepKind kind)
{
    constexpr double kRatio = 1.5;
    constexpr double kDeviations = 5;
    std::vector<double> values = timesOf(steps, kind);
    if (values.size() < 2)
        return;
    // If half of the steps are slow, the median would lie between the two groups and neither would stand out. Faults
    // make steps longer, so the tie goes to the quick ones.
    if (values.size() % 2 == 0)
        values.erase(std::ranges::max_element(values));
    const double median = medianOf(values);
    const double deviation = medianDistanceFrom(median, values);

    std::vector<std::ptrdiff_t> slowPositions;
    for (StepTime& step : steps) {
        const double micros = step.wallMicros - step.profilerMicros;
        if (step.kind != kind || std::abs(micros - median) <= kDeviations * deviation)
            continue;
        step.isSlow = micros > kRatio * median;
        step.isOutlier = step.isSlow || kRatio * micros < median;
        if (step.isSlow && step.isSteady)
            slowPositions.push_back(&step - steps.data());
    }
    const auto firstSteady = std::ranges::find_if(steps, &StepTime::isSteady) - steps.begin();
    if (recur(slowPositions, firstSteady, std::ssize(steps))) {
        for (const std::ptrdiff_t position : slowPositions) {
            StepTime& step = steps[static_cast<std::size_t>(position)];
            step.isSlow = step.isOutlier = false;
        }
    }
}

} // namespace

std::vector<StepTime> stepTimesOf(const Profile& profile)
{
    Column<StepId, double> sums(profile.steps.size());
    Column<StepId, double> profilerSums(profile.steps.size());
    Column<StepId, int> rankCounts(profile.steps.size());
    const auto add = [&](StepId step, double micros, double profilerMicros) {
        if (step) {
            sums[step] += micros;
            profilerSums[step] += profilerMicros;
            ++rankCounts[step];
        }
    };
    for (const std::shared_ptr<const RankDigest>& digest : profile.digests) {
        for (const StepSums& step : digest->steps)
            add(step.step ? profile.steps.find(*step.step) : StepId(), step.wallMicros, 0);
    }
    for (const RankCoverage& rank : coverageOf(profile, Period(profile, {StepChoice::Kind::Mean}))) {
        const IntervalSet profilersOwn(profile.ranks[rank.rank].profilersOwn);
        for (const RankCoverage::Part& part : rank.parts)
            add(part.step, profile.micros(part.time.length()), profile.micros(profilersOwn.covered(part.time)));
    }

    std::vector<StepTime> steps;
    for (const StepId id : profile.steps.ids()) {
        const Step& step = profile.steps[id];
        if (rankCounts[id] > 0)
            steps.push_back({id, step.number, step.kind, sums[id] / rankCounts[id], profilerSums[id] / rankCounts[id],
                             step.isSteady});
    }
    // A prefill's time follows the length of its prompts, so a long one is no outlier.
    markOutliers(steps, StepKind::Plain);
    markOutliers(steps, StepKind::Decode);
    return steps;
}

std::vector<StepsOfKind> stepsByKind(const std::vector<StepTime>& steps)
{
    std::vector<StepsOfKind> kinds;
    for (const StepKind kind : {StepKind::Prefill, StepKind::Decode}) {
        const std::vector<double> micros = timesOf(steps, kind);
        if (!micros.empty())
            kinds.push_back({kind, std::ssize(micros), medianOf(micros), percentileOf(micros, 99)});
    }
    return kinds;
}

std::string_view nameOf(StepKind kind)
{
    if (kind == StepKind::Plain)
        return {};
    return kind == StepKind::Prefill ? "prefill" : "decode";
}

StepId typicalStep(const Profile& profile, bool amongSteady)
{
    std::vector<StepTime> steps = stepTimesOf(profile);
    if (amongSteady && std::ranges::any_of(steps, &StepTime::isSteady))
        std::erase_if(steps, [](const StepTime& step) { return !step.isSteady; });
    if (steps.empty())
        return profile.steps.empty() ? StepId() : StepId(0);
    std::vector<double> micros;
    micros.reserve(steps.size());
    for (const StepTime& step : steps)
        micros.push_back(step.wallMicros);
    const double median = medianOf(std::move(micros));
    // Of two steps that are equally near, the shorter is taken, since the longer may be a warm-up.
    return std::ranges::min(
               steps, {},
               [&](const StepTime& step) { return std::pair(std::abs(step.wallMicros - median), step.wallMicros); })
        .id;
}

} // namespace opscope
