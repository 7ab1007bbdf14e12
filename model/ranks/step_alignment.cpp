#include "ranks/step_alignment.h"

#include "ranks/matching.h"
#include "ranks/participants.h"

#include <map>

namespace opscope {
namespace {

using Shifts = Column<RankId, std::int64_t>;

/// For each rank and each other rank, counts the collectives that they share. The innermost key is the first rank's
/// step number minus the other's.
using Votes = Column<RankId, std::map<RankId, std::map<std::int64_t, std::int64_t>>>;

Votes countVotes(const Profile& profile)
{
    // A job that is held whole has no digests, so its participants are found here.
    Column<RankId, std::vector<ParticipantDigest>> found(profile.ranks.size());
    for (const ParticipantLanes& lanes : participantsOf(profile))
        found[lanes.rank].push_back(collectivesOf(profile, lanes));

    std::vector<Participant> participants;
    std::vector<RankId> rankOfParticipant;
    for (const RankId rank : profile.ranks.ids()) {
        for (const ParticipantDigest& participant :
             profile.isReduced() ? profile.digests[rank]->participants : found[rank]) {
            participants.push_back({&participant, profile.rankName(rank), profile.strings[profile.ranks[rank].host]});
            rankOfParticipant.push_back(rank);
        }
    }

    const auto stepAt = [&](CollectiveMatches::CallRef ref) {
        return participants[ref.participant].digest->calls[ref.call].step;
    };
    Votes votes(profile.ranks.size());
    const CollectiveMatches matches(participants);
    for (const std::vector<CollectiveMatches::CallRef>& refs : matches.all) {
        const CollectiveMatches::CallRef first = refs.front();
        for (const CollectiveMatches::CallRef ref : std::span(refs).subspan(1)) {
            if (!stepAt(first) || !stepAt(ref))
                continue;
            const std::int64_t difference = *stepAt(first) - *stepAt(ref);
            ++votes[rankOfParticipant[first.participant]][rankOfParticipant[ref.participant]][difference];
            ++votes[rankOfParticipant[ref.participant]][rankOfParticipant[first.participant]][-difference];
        }
    }
    return votes;
}

/// Returns the difference that over half of the collectives agree on, or else 0.
std::int64_t majorityOf(const std::map<std::int64_t, std::int64_t>& counts)
{
    std::int64_t total = 0;
    for (const auto& [difference, count] : counts)
        total += count;
    const auto winner = std::ranges::find_if(counts, [&](const auto& entry) { return 2 * entry.second > total; });
    return winner == counts.end() ? 0 : winner->first;
}

/// Returns what must be added to each rank's step numbers. Ranks that share no collective are joined through those that
/// do. In each such group, the rank that started recording first keeps its numbers.
Shifts shiftsFrom(const Votes& votes)
{
    Shifts shifts(votes.size());
    Column<RankId, bool> isReached(votes.size());
    for (const RankId root : votes.ids()) {
        if (isReached[root])
            continue;
        isReached[root] = true;
        std::vector<RankId> group{root};
        std::int64_t least = 0;
        for (std::size_t next = 0; next < group.size(); ++next) {
            const RankId rank = group[next];
            for (const auto& [other, counts] : votes[rank]) {
                if (isReached[other])
                    continue;
                isReached[other] = true;
                shifts[other] = shifts[rank] + majorityOf(counts);
                least = std::min(least, shifts[other]);
                group.push_back(other);
            }
        }
        for (const RankId rank : group)
            shifts[rank] -= least;
    }
    return shifts;
}

void renumberDigests(Profile& profile, const Shifts& shifts)
{
    std::vector<std::int64_t> numbers;
    for (const RankId rank : profile.ranks.ids()) {
        auto digest = std::make_shared<RankDigest>(*profile.digests[rank]);
        forEachStepNumber(*digest, [&](std::int64_t& number) { numbers.push_back(number += shifts[rank]); });
        profile.digests[rank] = std::move(digest);
    }
    profile.steps.setNumbers(std::move(numbers));
}

void renumberSlices(Profile& profile, const Shifts& shifts)
{
    const Column<StepId, Step> before = profile.steps;
    std::vector<std::int64_t> numbers;
    for (const RankId rank : profile.ranks.ids()) {
        for (const RankStep& step : profile.steps.of(rank))
            numbers.push_back(before[step.step].number + shifts[rank]);
    }
    profile.steps.setNumbers(std::move(numbers));

    const auto renumber = [&](StepId& step, RankId rank) {
        if (step)
            step = profile.steps.find(before[step].number + shifts[rank]);
    };
    for (const RankId rank : profile.ranks.ids()) {
        for (RankStep& step : profile.steps.byRank[rank])
            renumber(step.step, rank);
    }
    for (const SliceId slice : profile.slices.ids())
        renumber(profile.slices.step[slice], profile.rankOf(slice));
    for (OpRecord& record : profile.opRecords) {
        if (record.device)
            renumber(record.step, profile.devices[record.device].rank);
    }
}

bool areStepsCounted(const Profile& profile)
{
    // A digest may hold any number, and only those that counting can give are safe to add up.
    const auto isCount = [](const Step& step) { return step.number >= 0 && step.number < kNoIndex; };
    if (profile.steps.empty() || !std::ranges::all_of(profile.steps, isCount))
        return false;
    if (profile.isReduced())
        return std::ranges::none_of(profile.digests, &RankDigest::hasMarkedSteps);
    return !profile.steps.source.statesNumbers;
}

} // namespace

void alignStepsOfRanks(Profile& profile)
{
    if (profile.ranks.size() < 2 || !areStepsCounted(profile))
        return;
    const Shifts shifts = shiftsFrom(countVotes(profile));
    if (std::ranges::max(shifts) == 0)
        return;
    if (profile.isReduced())
        renumberDigests(profile, shifts);
    else
        renumberSlices(profile, shifts);
}

} // namespace opscope
