#include "diagnosis/findings/collective_changes.h"
#include "diagnosis/findings/culprits.h"
#include "profile/frames.h"

#include <fmt/format.h>

#include <map>

namespace opscope {
namespace {

/// Holds how much more wall time one rank spends on each stack and op type than the mean of the other ranks, in
/// microseconds per step. Communication is left out.
struct Excess {
    Excess(const Inspection& inspection, RankId rank) : byStack(inspection.calls.stacks.size())
    {
        // The path's times are means over all ranks, which these weights undo.
        const auto rankCount = static_cast<double>(inspection.coverage.size());
        for (const OnPath& step : inspection.path()) {
            const Owner& owner = inspection.ownerOf(step.piece);
            if (owner.activity == Activity::Communication)
                continue;
            const bool isOwn = inspection.graph.resourceOf(step.piece).rank == rank;
            const double micros = step.micros * (isOwn ? rankCount : -rankCount / (rankCount - 1));
            if (const StackId stack = stackOf(inspection, owner))
                byStack[stack] += micros;
            if (owner.slice)
                byType[inspection.typeOf(owner.slice)] += micros;
        }
        byStack = inspection.calls.withCallees(std::move(byStack));
    }

    Column<StackId, double> byStack;
    std::map<StringId, double> byType;
};

/// Returns the stack of the innermost function whose excess is over half of `micros`, or none if there is no such
/// function. The user's own functions are preferred to those of libraries.
StackId slowerFunction(const Inspection& inspection, const Excess& excess, double micros)
{
    const Column<StackId, Stack>& stacks = inspection.calls.stacks;
    Column<StackId, int> depths;
    StackId best;
    const auto merit = [&](StackId stack) {
        return std::tuple(!isLibraryFrame(inspection.profile, stacks[stack].frame), depths[stack],
                          excess.byStack[stack]);
    };
    for (const StackId stack : stacks.ids()) {
        depths.push_back(stacks[stack].parent ? depths[stacks[stack].parent] + 1 : 0);
        const bool holdsMost =
            excess.byStack[stack] > micros / 2 && inspection.profile.frames[stacks[stack].frame].file;
        if (holdsMost && (!best || merit(stack) > merit(best)))
            best = stack;
    }
    return best;
}

void explain(const Inspection& inspection, const Straggler& straggler, Finding& finding)
{
    // An op type whose excess is less than this share of the lateness does not explain it.
    constexpr double kLeastShareForOp = 0.25;
    const Profile& profile = inspection.profile;
    const Excess excess(inspection, straggler.rank);
    std::vector<std::string> places;
    if (const StackId stack = slowerFunction(inspection, excess, straggler.latenessMicros)) {
        finding.frame = frameLabel(profile, inspection.calls.stacks[stack].frame);
        places.push_back(fmt::format("{} more in {}", units::time(excess.byStack[stack]), finding.frame));
    }
    const auto type = std::ranges::max_element(excess.byType, {}, [](const auto& entry) { return entry.second; });
    if (type != excess.byType.end() && type->second > kLeastShareForOp * straggler.latenessMicros)
        places.push_back(fmt::format("{} more in {}", units::time(type->second), profile.strings[type->first]));
    finding.evidence += places.empty() ? " No one function or op explains that."
                                       : fmt::format(" Against their mean it spends {}.", fmt::join(places, ", and "));
}

/// Returns a link that compares `rank` with the first other rank of the coverage.
Link linkToComparison(const Inspection& inspection, RankId rank)
{
    const Profile& profile = inspection.profile;
    const RankId other = inspection.coverage[inspection.coverage.front().rank == rank ? 1 : 0].rank;
    return linkToRanks(profile.frames.empty() ? kOpView : kCodeView, profile, rank, other);
}

} // namespace

/// Reports the rank that the others wait for. The saving is what the other ranks would gain if the straggler arrived at
/// each collective together with the last but one participant.
std::vector<Finding> findStragglingRank(const Inspection& inspection)
{
    const std::optional<Straggler>& straggler = inspection.summary.straggler;
    if (!straggler || inspection.coverage.size() < 2)
        return {};
    const Job& job = jobOf(*inspection.summary.index);
    const CollectiveChanges changes(inspection, [&](const Job::Call& call) {
        const bool waitsForIt =
            call.match && call.rank != straggler->rank && job.matches[call.match].lastRank == straggler->rank;
        return waitsForIt ? job.matches[call.match].leadMicros : 0;
    });
    const Coverage others =
        withoutParts(inspection.coverage, [&](RankId rank, const auto&) { return rank == straggler->rank; });
    const Scenario punctual = changes.scenario();
    const double predicted = Replay(*inspection.summary.index, others, punctual, inspection.progress).microsPerStep();

    Finding finding{
        .kind = "straggler",
        .title = fmt::format("The other ranks wait for {}", inspection.summary.slowestRank),
        .evidence = fmt::format("Of the {} ranks, {}.", inspection.coverage.size(), straggler->evidence()),
        .advice =
            "Give it no more data or extra work than the others have. If it does the same work more slowly, look at "
            "its host and its accelerator.",
        .microsAtStake = wallMicrosPerStep(inspection.profile, others) - predicted,
        .link = linkToComparison(inspection, straggler->rank),
    };
    explain(inspection, *straggler, finding);
    return {finding};
}

} // namespace opscope
