#include "ranks/step_alignment.h"

#include "ranks/matching.h"
#include "ranks/participants.h"

#include <functional>
#include <map>
#include <set>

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

    const auto stepAt = [&](CallRef ref) { return participants[ref.participant].digest->calls[ref.call].step; };
    Votes votes(profile.ranks.size());
    const CollectiveMatches matches(participants);
    for (const MatchedCalls& match : matches.all) {
        const CallRef first = match.calls.front();
        for (const CallRef ref : std::span(match.calls).subspan(1)) {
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

/// Gives the new number of a rank's step from its old one.
using Renumbering = std::function<std::int64_t(RankId, std::int64_t)>;

void renumberDigests(Profile& profile, const Renumbering& newNumberOf)
{
    std::vector<std::int64_t> numbers;
    for (const RankId rank : profile.ranks.ids()) {
        auto digest = std::make_shared<RankDigest>(*profile.digests[rank]);
        forEachStepNumber(*digest, [&](std::int64_t& number) {
            number = newNumberOf(rank, number);
            numbers.push_back(number);
        });
        profile.digests[rank] = std::move(digest);
    }
    profile.steps.setNumbers(std::move(numbers));
}

void renumberSlices(Profile& profile, const Renumbering& newNumberOf)
{
    const Column<StepId, Step> before = profile.steps;
    std::vector<std::int64_t> numbers;
    for (const RankId rank : profile.ranks.ids()) {
        for (const RankStep& step : profile.steps.of(rank))
            numbers.push_back(newNumberOf(rank, before[step.step].number));
    }
    profile.steps.setNumbers(std::move(numbers));

    const auto renumber = [&](StepId& step, RankId rank) {
        if (step)
            step = profile.steps.find(newNumberOf(rank, before[step].number));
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

void renumberSteps(Profile& profile, const Renumbering& newNumberOf)
{
    if (profile.isReduced())
        renumberDigests(profile, newNumberOf);
    else
        renumberSlices(profile, newNumberOf);
}

/// Holds each rank's step numbers, in rising order.
using StepNumbers = Column<RankId, std::vector<std::int64_t>>;

StepNumbers stepNumbersOf(const Profile& profile)
{
    StepNumbers numbers;
    for (const RankId rank : profile.ranks.ids()) {
        std::set<std::int64_t> ofRank;
        if (profile.isReduced())
            forEachStepNumber(*profile.digests[rank], [&](std::int64_t number) { ofRank.insert(number); });
        for (const RankStep& step : profile.steps.of(rank))
            ofRank.insert(profile.steps[step.step].number);
        numbers.emplace_back(ofRank.begin(), ofRank.end());
    }
    return numbers;
}

/// Says whether the numbers may be each rank's own count. They are if all ranks start at 0, or if no two ranks share a
/// number. Other numbers are the job's, and already agree.
bool doesEachRankCount(const StepNumbers& numbers, std::size_t distinctCount)
{
    std::size_t totalCount = 0;
    std::size_t rankCount = 0;
    bool allStartAtZero = true;
    for (const std::vector<std::int64_t>& ofRank : numbers) {
        if (ofRank.empty())
            continue;
        ++rankCount;
        totalCount += ofRank.size();
        allStartAtZero = allStartAtZero && ofRank.front() == 0;
    }
    return rankCount > 1 && (allStartAtZero || totalCount == distinctCount);
}

bool hasProducersSteps(const Profile& profile)
{
    if (profile.isReduced())
        return std::ranges::any_of(profile.digests, &RankDigest::hasMarkedSteps);
    return profile.steps.source.kind == StepSource::Kind::Producer;
}

} // namespace

void alignStepsOfRanks(Profile& profile)
{
    if (profile.ranks.size() < 2 || hasProducersSteps(profile))
        return;
    const StepNumbers numbers = stepNumbersOf(profile);
    if (!doesEachRankCount(numbers, profile.steps.size()))
        return;

    const auto isCountedFromZero = [](const std::vector<std::int64_t>& ofRank) {
        return ofRank.empty() || (ofRank.front() == 0 && ofRank.back() == std::ssize(ofRank) - 1);
    };
    if (!std::ranges::all_of(numbers, isCountedFromZero)) {
        renumberSteps(profile, [&](RankId rank, std::int64_t number) {
            return std::ranges::lower_bound(numbers[rank], number) - numbers[rank].begin();
        });
    }
    const Shifts shifts = shiftsFrom(countVotes(profile));
    if (std::ranges::max(shifts) > 0)
        renumberSteps(profile, [&](RankId rank, std::int64_t number) { return number + shifts[rank]; });
}

} // namespace opscope
