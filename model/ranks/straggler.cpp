#include "ranks/straggler.h"

#include "base/statistics.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

#include <map>

namespace opscope {
namespace {

/// A straggler must be late by more than this share of the step in most steps.
constexpr double kLeastShare = 0.03;
/// A rank that is late by this share in every step, and last to half of its collectives or of the waits in them, needs
/// no further proof. That lets a recording of one or two steps name a straggler.
constexpr double kPlainShare = 0.10;
/// A rank that is last to this share of at least `kFewestToBeTold` collectives needs no test of its steps either, so
/// a lateness that varies much from step to step does not hide it.
constexpr double kTellingShareLast = 0.9;
constexpr std::int64_t kFewestToBeTold = 10;
/// The accepted chance of naming a straggler in a job whose ranks are all alike.
constexpr double kFalseAlarmRate = 0.05;

/// Holds how much longer the others wait than one rank does, in each step in which it shares a collective.
struct Lateness {
    std::map<StepId, double> micros;
    Straggler counts;
    /// What the others wait in all of the rank's collectives, and in those to which it is last.
    double waitsOfOthers = 0;
    double waitsForIt = 0;

    double mean() const
    {
        double sum = 0;
        for (const auto& [step, each] : micros)
            sum += each;
        return micros.empty() ? 0 : sum / static_cast<double>(micros.size());
    }
};

/// Returns the wall time of each of the period's steps, on the rank where it is shortest.
std::map<StepId, double> shortestWalls(const Job& job, const Period& period)
{
    std::map<StepId, double> walls;
    for (const RankId rank : job.order) {
        for (const Job::Part& part : job.members[rank].parts) {
            if (!period.holds(part.id))
                continue;
            double& shortest = walls.try_emplace(part.id, part.wallMicros).first->second;
            shortest = std::min(shortest, part.wallMicros);
        }
    }
    return walls;
}

using StepOfRank = std::pair<RankId, StepId>;

/// Returns all that each rank waits in each step, in sends and receives too.
absl::flat_hash_map<StepOfRank, double> waitsInSteps(const Job& job)
{
    absl::flat_hash_map<StepOfRank, double> waits;
    for (const Job::Call& call : job.calls)
        waits[{call.rank, call.step}] += call.ownWaitMicros / job.participantCountOf(call.rank);
    return waits;
}

/// Sums up one rank's calls in one step.
struct StepOfCalls {
    /// How much longer the others wait in these collectives than the rank does.
    double latenessMicros = 0;
    /// The sum over the calls of what the other participants wait in their whole step.
    double waitsOfOthersInStep = 0;
    double callCount = 0;
};

/// A rank is set against the others in its own matches, so one with fewer collectives than the rest does not seem late.
/// It is no later than they wait longer in the whole step, so a delay that it only passes on is not its own, and one
/// that shows in several groups counts once.
Column<RankId, Lateness> latenessOfRanks(const Job& job, const std::map<StepId, double>& steps)
{
    const absl::flat_hash_map<StepOfRank, double> waits = waitsInSteps(job);
    Column<MatchId, double> waitsOfAllInStep(job.matches.size());
    for (const Job::Call& call : job.calls) {
        if (call.match)
            waitsOfAllInStep[call.match] += waits.at({call.rank, call.step});
    }

    Column<RankId, Lateness> ofRank(job.members.size());
    absl::flat_hash_map<StepOfRank, StepOfCalls> sums;
    for (const Job::Call& call : job.calls) {
        const CollectiveKind kind = job.shapes[call.shape].kind;
        if (!call.match || kind == CollectiveKind::SendReceive || !steps.contains(call.step))
            continue;
        const Job::Match& match = job.matches[call.match];
        const auto otherCount = static_cast<double>(match.calls.size() - 1);
        const double waitOfOthers = (match.sumOfWaitMicros - call.ownWaitMicros) / otherCount;
        // Where data goes one way, a call that does not wait need not be late.
        const bool holdsUpOthers = call.isLast || waitsForAllRanks(kind);
        StepOfCalls& step = sums[{call.rank, call.step}];
        step.latenessMicros +=
            ((holdsUpOthers ? waitOfOthers : 0) - call.ownWaitMicros) / job.participantCountOf(call.rank);
        step.waitsOfOthersInStep += (waitsOfAllInStep[call.match] - waits.at({call.rank, call.step})) / otherCount;
        ++step.callCount;

        Lateness& lateness = ofRank[call.rank];
        lateness.counts.timesLast += call.isLast ? 1 : 0;
        ++lateness.counts.collectiveCount;
        lateness.waitsOfOthers += waitOfOthers;
        lateness.waitsForIt += call.isLast ? waitOfOthers : 0;
    }
    for (const auto& [key, step] : sums) {
        const double byWholeStep = step.waitsOfOthersInStep / step.callCount - waits.at(key);
        ofRank[key.first].micros[key.second] = std::min(step.latenessMicros, byWholeStep);
    }
    return ofRank;
}

/// Returns the largest mean lateness over `stepCount` steps that chance explains, where that count is at least 2. The
/// worst of many ranks is tested, so the test is made stricter by the number of ranks.
double noiseOf(const Job& job, const Column<RankId, Lateness>& ofRank, std::size_t stepCount)
{
    double sumOfSquares = 0;
    double freedom = 0;
    for (const RankId rank : job.order) {
        const double mean = ofRank[rank].mean();
        for (const auto& [step, micros] : ofRank[rank].micros)
            sumOfSquares += (micros - mean) * (micros - mean);
        freedom += std::max(static_cast<double>(ofRank[rank].micros.size()) - 1, 0.0);
    }
    // The ranks' latenesses add up to 0, so one rank's worth of them is not free.
    const auto ranks = static_cast<double>(job.order.size());
    return criticalT(std::max(freedom * (ranks - 1) / ranks, 1.0), 1 - kFalseAlarmRate / ranks) *
           std::sqrt(sumOfSquares / freedom / static_cast<double>(stepCount));
}

} // namespace

std::string Straggler::evidence() const
{
    return fmt::format("it comes last to {} of {}, and they wait {}{} longer than it does", units::grouped(timesLast),
                       units::counted(collectiveCount, "collective"), units::time(latenessMicros),
                       isPerStep ? " a step" : "");
}

std::optional<Straggler> findStraggler(const Profile& profile, const Job& job, const Period& period)
{
    // A partial export may lack the collectives that show who is late.
    if (job.order.size() < 2 || period.range() || profile.isPartialExport)
        return std::nullopt;
    const std::map<StepId, double> walls = shortestWalls(job, period);
    const Column<RankId, Lateness> ofRank = latenessOfRanks(job, walls);
    const RankId latest = std::ranges::max(job.order, {}, [&](RankId rank) { return ofRank[rank].mean(); });
    const Lateness& lateness = ofRank[latest];
    if (lateness.counts.timesLast == 0)
        return std::nullopt;
    Straggler straggler = lateness.counts;
    straggler.rank = latest;
    straggler.latenessMicros = lateness.mean();
    straggler.isPerStep = static_cast<bool>(lateness.micros.begin()->first);

    for (const RankId rank : job.order) {
        if (rank != latest && ofRank[rank].mean() > straggler.latenessMicros / 2)
            straggler.nearlyAsLate.push_back(rank);
    }

    const std::size_t stepCount = lateness.micros.size();
    const auto stepsLateBy = [&](double share) {
        return static_cast<std::size_t>(std::ranges::count_if(
            lateness.micros, [&](const auto& step) { return step.second > share * walls.at(step.first); }));
    };
    const double shareLast = static_cast<double>(straggler.timesLast) / static_cast<double>(straggler.collectiveCount);
    // A rank that is late once in a step is last to one collective, and chance decides the others. Without steps, one
    // long wait may only mean that the rank began to record later.
    const bool isMostlyLast =
        shareLast >= 0.5 || (straggler.isPerStep && lateness.waitsForIt > lateness.waitsOfOthers / 2);
    const bool isPlain = stepsLateBy(kPlainShare) == stepCount && isMostlyLast;
    const bool isMostlyLate = stepCount > 1 && 2 * stepsLateBy(kLeastShare) > stepCount;
    const bool isTold = straggler.collectiveCount >= kFewestToBeTold && shareLast >= kTellingShareLast;
    const bool isProven = isMostlyLate && (isTold || straggler.latenessMicros > noiseOf(job, ofRank, stepCount));
    return isPlain || isProven ? std::optional(straggler) : std::nullopt;
}

} // namespace opscope
