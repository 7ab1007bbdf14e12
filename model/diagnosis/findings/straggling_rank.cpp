#include "base/text.h"
#include "base/unicode.h"
#include "diagnosis/findings/culprits.h"
#include "diagnosis/findings/rank_excess.h"
#include "diagnosis/findings/stall.h"
#include "profile/frames.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace opscope {
namespace {

constexpr std::size_t kMostQuotedCharacters = 100;

/// Returns how long after the first rank `own` starts a step, as the mean over its steps.
double microsAfterFirstStart(const Profile& profile, const RankCoverage& own)
{
    double sum = 0;
    for (const RankCoverage::Part& part : own.parts) {
        if (part.step)
            sum += profile.micros(profile.steps.of(own.rank, part.step)->extent.start -
                                  profile.steps[part.step].extent.start);
    }
    return sum / static_cast<double>(own.stepCount());
}

/// Returns how long after the mean of the other ranks `own` starts a step, as the mean over its steps. This goes by the
/// steps' windows, so a host that is less far ahead of its accelerator does not count as late.
double microsAfterMeanStart(const Inspection& inspection, const RankCoverage& own)
{
    const Profile& profile = inspection.profile;
    double sum = 0;
    for (const RankCoverage::Part& part : own.parts) {
        for (const RankCoverage& other : inspection.coverage) {
            if (const RankStep* step = part.step ? profile.steps.of(other.rank, part.step) : nullptr)
                sum += profile.micros(profile.steps.of(own.rank, part.step)->window.start - step->window.start);
        }
    }
    return sum / static_cast<double>(own.stepCount() * (std::ssize(inspection.coverage) - 1));
}

/// Returns the stack of the innermost function whose excess is over half of the whole, or none if there is no such
/// function. The user's own functions are preferred to those of libraries.
StackId slowerFunction(const Inspection& inspection, const RankExcess& excess)
{
    const Column<StackId, Stack>& stacks = inspection.calls.stacks;
    Column<StackId, int> depths;
    StackId best;
    const auto merit = [&](StackId stack) {
        return std::tuple(!inspection.profile.frames[stacks[stack].frame].isLibrary, depths[stack],
                          excess.byStack[stack]);
    };
    for (const StackId stack : stacks.ids()) {
        depths.push_back(stacks[stack].parent ? depths[stacks[stack].parent] + 1 : 0);
        const bool holdsMost =
            excess.byStack[stack] > excess.micros / 2 && inspection.profile.frames[stacks[stack].frame].file;
        if (holdsMost && (!best || merit(stack) > merit(best)))
            best = stack;
    }
    return best;
}

/// Returns what the other ranks would gain if they never had to wait for the `late` ones.
double savingIfPunctual(const Inspection& inspection, const std::set<RankId>& late)
{
    const Coverage others =
        withoutParts(inspection.coverage, [&](RankId each, const auto&) { return late.contains(each); });
    Scenario punctual = inspection.unchanged();
    punctual.notAwaited = late;
    return wallMicrosPerStep(inspection.profile, others) -
           Replay(*inspection.summary.index, others, punctual, inspection.progress).microsPerStep();
}

/// Returns `rank` and `others`, and says in the finding that its saving is of them all. The job gains little from one
/// punctual rank while others are nearly as late.
std::set<RankId> takeIn(const Inspection& inspection, RankId rank, const std::vector<RankId>& others, Finding& finding)
{
    constexpr std::size_t kMostNamed = 4;
    std::set<RankId> late{rank};
    std::vector<std::string> names;
    for (const RankId other : others) {
        const bool leavesOne = late.size() + 1 < inspection.coverage.size();
        if (leavesOne && late.insert(other).second)
            names.emplace_back(inspection.profile.rankName(other));
    }
    if (!names.empty())
        finding.evidence += fmt::format(" The saving takes in the ranks that are at least half as late: {}.",
                                        text::someOf(names, kMostNamed));
    return late;
}

void explainLateStart(const Inspection& inspection, RankId rank, Finding& finding)
{
    const Profile& profile = inspection.profile;
    const double lateMicros = microsAfterFirstStart(profile, *coverageOfRank(inspection.coverage, rank));
    finding.evidence += fmt::format(" It starts its step late, {} after the first rank.", units::time(lateMicros));
    std::vector<RankId> lateStarters;
    for (const RankCoverage& other : inspection.coverage) {
        if (microsAfterFirstStart(profile, other) > lateMicros / 2)
            lateStarters.push_back(other.rank);
    }

    const PieceTest isBetweenSteps = [&graph = inspection.graph, rank,
                                      steps = coverageOfRank(inspection.coverage, rank)->windows()](PieceId piece) {
        const Interval time = graph.pieces[piece].time;
        return graph.resourceOf(piece).rank == rank && steps.covered(time) < time.length() / 2;
    };
    finding.advice = "Look at what it does before the step, such as loading data, logging or starting the profiler.";
    finding.place = placeOf(inspection, isBetweenSteps);
    finding.microsAtStake = savingIfPunctual(inspection, takeIn(inspection, rank, lateStarters, finding));
    finding.link = Link{&kRanksView};
    finding.remedy.explains = isBetweenSteps;
}

void explainStall(const Inspection& inspection, const Stall& stall, Finding& finding)
{
    const Profile& profile = inspection.profile;
    const std::string_view kernel = profile.strings[profile.kernelNameOf(inspection.ownerOf(stall.piece).slice)];
    finding.evidence += fmt::format(" One run of {} stalled: it takes {}, where its other runs take {}.",
                                    unicode::shortened(kernel, kMostQuotedCharacters), units::time(stall.micros),
                                    units::time(stall.usualMicros));
    finding.advice = "Record more steps to see whether that recurs. If it does, look for another process on that GPU, "
                     "or for throttling.";
    Scenario asUsual = inspection.unchanged();
    asUsual.factors[stall.piece] = static_cast<float>(stall.usualMicros / stall.micros);
    finding.remedy = remedyOf(std::move(asUsual));
}

void explainLongerWork(const Inspection& inspection, const Straggler& straggler,
                       const std::shared_ptr<const RankExcess>& excess, Finding& finding)
{
    // An op type with less than this share of the excess does not explain it.
    constexpr double kLeastShareForOp = 0.25;
    const Profile& profile = inspection.profile;
    const bool isOnlyHere = excess->microsOnlyHere > excess->micros / 2;
    finding.advice = isOnlyHere
                         ? "No other rank does that work. Move it to another thread or process, or do it less often."
                         : "Give it no more data than the others have. If it does the same work more slowly, look at "
                           "its host and its accelerator.";
    std::vector<std::string> places;
    if (const StackId stack = slowerFunction(inspection, *excess)) {
        finding.place.frame = frameLabel(profile, inspection.calls.stacks[stack].frame);
        places.push_back(fmt::format("{} more in {}", units::time(excess->byStack[stack]), finding.place.frame));
    }
    const auto type = std::ranges::max_element(excess->byType, {}, [](const auto& entry) { return entry.second; });
    if (type != excess->byType.end() && type->second > kLeastShareForOp * excess->micros) {
        places.push_back(fmt::format("{} more in {}", units::time(type->second), profile.strings[type->first]));
        if (const auto shapes = excess->largerShapesOf(type->first)) {
            places.back() += fmt::format(", whose input shapes are larger: {} against {}",
                                         unicode::shortened(profile.strings[shapes->first], kMostQuotedCharacters),
                                         unicode::shortened(profile.strings[shapes->second], kMostQuotedCharacters));
            finding.advice = "Give the ranks batches of equal size, as by grouping or packing samples by their length.";
        }
    }
    finding.evidence +=
        places.empty() ? fmt::format(" It works {} longer, in no one function or op.", units::time(excess->micros))
                       : fmt::format(" It works longer: against their mean it spends {}.", fmt::join(places, ", and "));
    const std::set<RankId> late = takeIn(inspection, straggler.rank, straggler.nearlyAsLate, finding);
    if (late.size() == 1) {
        finding.remedy = remedyOf(excess->evenedOut());
    } else {
        // The ranks that take over shared work lose some of what they gain.
        const double shareOfLate = static_cast<double>(late.size()) / static_cast<double>(inspection.coverage.size());
        finding.microsAtStake = savingIfPunctual(inspection, late) * (isOnlyHere ? 1 : 1 - shareOfLate);
    }
    finding.remedy.explains = [excess](PieceId piece) { return excess->isMostlyExcess(piece); };
}

/// Returns a link that compares `rank` with the first other rank of the coverage.
Link linkToComparison(const Inspection& inspection, RankId rank)
{
    const Profile& profile = inspection.profile;
    const RankId other = inspection.coverage[inspection.coverage.front().rank == rank ? 1 : 0].rank;
    return linkToRanks(profile.frames.empty() ? kOpView : kCodeView, profile, rank, other);
}

} // namespace

/// Reports the rank that the others wait for, with the reason why it is late and what the job would gain without that.
std::vector<Finding> findStragglingRank(const Inspection& inspection)
{
    // A cause must account for this share of the rank's lateness.
    constexpr double kLeastShareForCause = 0.25;
    const std::optional<Straggler>& straggler = inspection.summary.straggler;
    const RankCoverage* covered = straggler ? coverageOfRank(inspection.coverage, straggler->rank) : nullptr;
    if (!straggler || covered == nullptr || inspection.coverage.size() < 2)
        return {};
    const RankId rank = straggler->rank;
    Finding finding{
        .kind = "straggler",
        .title = fmt::format("The other ranks wait for {}", inspection.summary.slowestRank),
        .evidence =
            fmt::format("Of the {} ranks, {}.", jobOf(*inspection.summary.index).order.size(), straggler->evidence()),
        .link = linkToComparison(inspection, rank),
    };

    const auto excess = std::make_shared<const RankExcess>(inspection, rank);
    const double leastCause = kLeastShareForCause * straggler->latenessMicros;
    const std::optional<Stall> stall =
        longestStall(inspection, [&](PieceId piece) { return inspection.graph.resourceOf(piece).rank == rank; });
    const double stalledMicros = stall ? stall->lostMicros() / static_cast<double>(covered->stepCount()) : 0;
    // A rank that works longer at the end of one step starts the next late, and that work is the cause. A start that
    // seems far later than anyone waits is the error of a clock.
    const double startMicros = microsAfterMeanStart(inspection, *covered);
    if (startMicros > std::max(2 * excess->micros, leastCause) && startMicros < 2 * straggler->latenessMicros) {
        explainLateStart(inspection, rank, finding);
    } else if (stall && stalledMicros > std::max(excess->micros / 2, leastCause)) {
        explainStall(inspection, *stall, finding);
    } else if (excess->micros > leastCause) {
        explainLongerWork(inspection, *straggler, excess, finding);
    } else {
        finding.evidence += " Nothing that it was recorded to do explains that.";
        finding.advice = "Look at its host and its accelerator, and follow the critical path on the timeline.";
        finding.microsAtStake =
            savingIfPunctual(inspection, takeIn(inspection, rank, straggler->nearlyAsLate, finding));
    }
    return {finding};
}

} // namespace opscope
