#include "ranks/straggler.h"

#include "base/statistics.h"

#include <fmt/format.h>

#include <map>
#include <numeric>

namespace opscope {
namespace {

/// A straggler must be late by more than this share of the step in most steps.
constexpr double kLeastShare = 0.03;
/// A rank that is late by this share in every step, and last to half of its collectives, needs no further proof. That
/// lets a recording of one or two steps name a straggler.
constexpr double kPlainShare = 0.10;
/// The accepted chance of naming a straggler in a job whose ranks are all alike.
constexpr double kFalseAlarmRate = 0.05;

double meanOf(const std::vector<double>& values)
{
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

struct SharedSteps {
    /// Numbers the steps that all ranks have, from 0.
    std::map<StepId, std::size_t> positions;
    /// The mean wall time of the shared steps, each taken on the rank where it is shortest.
    double wallMicros = 0;
};

SharedSteps stepsOfAllRanks(const Job& job, const std::function<bool(StepId)>& counts)
{
    std::map<StepId, std::vector<double>> walls;
    for (const RankId rank : job.order) {
        for (const Job::Part& part : job.members[rank].parts)
            walls[part.id].push_back(part.wallMicros);
    }
    SharedSteps shared;
    for (const auto& [step, micros] : walls) {
        if (micros.size() < job.order.size() || !counts(step))
            continue;
        shared.positions.emplace(step, shared.positions.size());
        shared.wallMicros += std::ranges::min(micros);
    }
    shared.wallMicros /= static_cast<double>(std::max<std::size_t>(shared.positions.size(), 1));
    return shared;
}

/// Returns the largest mean lateness that chance explains. The worst of many ranks is tested, so the test is made
/// stricter by the number of ranks.
double noiseOf(const Job& job, const Column<RankId, std::vector<double>>& lateness, std::size_t stepCount)
{
    double sumOfSquares = 0;
    for (const RankId rank : job.order) {
        const double mean = meanOf(lateness[rank]);
        for (const double micros : lateness[rank])
            sumOfSquares += (micros - mean) * (micros - mean);
    }
    const auto ranks = static_cast<double>(job.order.size());
    const auto steps = static_cast<double>(stepCount);
    const double variance = sumOfSquares / (ranks * (steps - 1));
    return criticalT((ranks - 1) * (steps - 1), 1 - kFalseAlarmRate / ranks) * std::sqrt(variance / steps);
}

} // namespace

std::string Straggler::evidence() const
{
    return fmt::format("it comes last to {} of {}, and they wait {}{} longer than it does", units::grouped(timesLast),
                       units::counted(collectiveCount, "collective"), units::time(latenessMicros),
                       isPerStep ? " a step" : "");
}

std::optional<Straggler> findStraggler(const Job& job, const std::function<bool(StepId)>& counts)
{
    const SharedSteps shared = stepsOfAllRanks(job, counts);
    const std::size_t stepCount = shared.positions.size();
    if (job.order.size() < 2 || stepCount == 0)
        return std::nullopt;

    // A rank is set against the others in its own matches, so one with fewer collectives than the rest does not seem
    // late.
    Column<RankId, std::vector<double>> lateness(job.members.size(), std::vector<double>(stepCount));
    Column<RankId, Straggler> candidates(job.members.size());
    for (const Job::Call& call : job.calls) {
        const auto step = shared.positions.find(call.step);
        if (std::isnan(call.waitMicros) || step == shared.positions.end())
            continue;
        const Job::Match& match = job.matches[call.match];
        const double waitOfOthers =
            (match.sumOfWaitMicros - call.ownWaitMicros) / static_cast<double>(match.participantCount - 1);
        const auto participantCount = static_cast<double>(job.members[call.rank].devices.size());
        lateness[call.rank][step->second] += (waitOfOthers - call.ownWaitMicros) / participantCount;
        candidates[call.rank].timesLast += call.isLast ? 1 : 0;
        ++candidates[call.rank].collectiveCount;
    }

    const RankId latest = std::ranges::max(job.order, {}, [&](RankId rank) { return meanOf(lateness[rank]); });
    Straggler straggler = candidates[latest];
    straggler.rank = latest;
    straggler.latenessMicros = meanOf(lateness[latest]);
    straggler.isPerStep = static_cast<bool>(shared.positions.begin()->first);

    const auto stepsLateBy = [&](double share) {
        return static_cast<std::size_t>(
            std::ranges::count_if(lateness[latest], [&](double micros) { return micros > share * shared.wallMicros; }));
    };
    const bool isPlain = stepsLateBy(kPlainShare) == stepCount && 2 * straggler.timesLast >= straggler.collectiveCount;
    const bool isProven = stepCount > 1 && 2 * stepsLateBy(kLeastShare) > stepCount && straggler.timesLast > 0 &&
                          straggler.latenessMicros > noiseOf(job, lateness, stepCount);
    return isPlain || isProven ? std::optional(straggler) : std::nullopt;
}

} // namespace opscope
