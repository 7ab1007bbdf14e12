#include "ranks/job.h"

#include "base/text.h"
#include "ranks/digests.h"
#include "ranks/matching.h"

#include <fmt/format.h>

#include <map>

namespace opscope {
namespace {

constexpr double kNanosPerMicro = 1000;

class JobBuilder {
public:
    JobBuilder(const Profile& profile, Job& job) : m_profile(profile), m_job(job) {}

    void addRank(RankId rank, const RankDigest& digest)
    {
        Job::Member& member = m_job.members.emplace_back();
        for (const StepSums& sums : digest.steps)
            member.parts.push_back({sums, stepNumbered(sums.step)});
        for (const ParticipantDigest& participant : digest.participants) {
            member.devices.push_back(deviceNameOn(m_profile.rankName(rank), participant.device));
            addParticipant(rank, participant);
            m_participants.push_back({&participant, m_profile.rankName(rank), digest.host, digest.hasMarkedSteps});
        }
        if (!member.parts.empty())
            m_job.order.push_back(rank);
    }

    /// Matches the calls of the ranks that were added, and works out their waits. The digests that were given to
    /// `addRank` must still exist.
    void finish()
    {
        std::ranges::stable_sort(m_job.order, text::naturalLess, [&](RankId rank) { return m_profile.rankName(rank); });
        const CollectiveMatches matches(m_participants);
        for (const std::vector<CollectiveMatches::CallRef>& refs : matches.all) {
            std::vector<Job::Call*> calls;
            for (const CollectiveMatches::CallRef ref : refs) {
                Job::Call* call = calls.emplace_back(&m_job.calls[m_firstCalls[ref.participant] + ref.call]);
                m_job.members[call->rank].clockOffsetMicros =
                    static_cast<double>(matches.offsetNanos[ref.participant]) / kNanosPerMicro;
            }
            addMatch(std::move(calls));
        }
        findOwnWaits();
        addWaitsToSteps();
        if (matches.doubtedCount > 0) {
            m_job.note =
                fmt::format("{} could not be matched across ranks, since their times do not agree; they count as "
                            "transfer alone",
                            units::counted(matches.doubtedCount, "collective"));
        }
    }

private:
    StepId stepNumbered(std::optional<std::int64_t> number) const
    {
        return number ? m_profile.steps.find(*number) : StepId();
    }

    ShapeRowId rowOf(const CollectiveShape& shape)
    {
        ShapeRowId& row = m_rows[shape];
        if (!row)
            row = m_job.shapes.add(shape);
        return row;
    }

    void addParticipant(RankId rank, const ParticipantDigest& participant)
    {
        std::vector<ShapeRowId> rows;
        for (const CollectiveShape& shape : participant.shapes)
            rows.push_back(rowOf(shape));
        m_firstCalls.push_back(m_job.calls.size());
        for (const CollectiveCall& call : participant.calls) {
            m_job.calls.push_back({.rank = rank,
                                   .participant = static_cast<std::uint32_t>(m_participants.size()),
                                   .shape = rows[call.shape],
                                   .slice = call.slice,
                                   .step = stepNumbered(call.step),
                                   .micros = static_cast<double>(call.nanos) / kNanosPerMicro,
                                   .exposedMicros = static_cast<double>(call.exposedNanos) / kNanosPerMicro});
        }
    }

    /// Adds a match and finds how long each call waits. All participants leave together, so the shortest call is that
    /// of the last to arrive, and is all transfer. The ranks need no common clock for that.
    void addMatch(std::vector<Job::Call*> calls)
    {
        std::ranges::stable_sort(calls, {}, &Job::Call::micros);
        // The ranks of an all-to-all may send different amounts, and the match takes the shape of the largest.
        const ShapeRowId shape =
            std::ranges::max(calls, {}, [&](const Job::Call* call) { return m_job.shapes[call->shape].bytes; })->shape;
        const MatchId id = m_job.matches.add({.participantCount = std::ssize(calls)});
        for (Job::Call* call : calls) {
            call->match = id;
            call->shape = shape;
        }
        if (!waitsForAllRanks(m_job.shapes[shape].kind))
            return;

        Job::Match& match = m_job.matches[id];
        for (Job::Call* call : calls) {
            call->waitMicros = call->micros - calls[0]->micros;

            m_job.members[call->rank].hasWaits = true;
        }
        match.leadMicros = calls[1]->waitMicros;
        calls[0]->isLast = match.leadMicros > 0;
        if (calls[0]->isLast)
            match.lastRank = calls[0]->rank;
    }

    /// Sets each call's own wait. Gloo runs several collectives at once, and a rank that waits in two of them loses
    /// that time only once.
    void findOwnWaits()
    {
        for (std::size_t participant = 0; participant < m_participants.size(); ++participant) {
            const std::vector<CollectiveCall>& calls = m_participants[participant].digest->calls;
            double waitsUntil = -HUGE_VAL;
            for (std::size_t i = 0; i < calls.size(); ++i) {
                Job::Call& call = m_job.calls[m_firstCalls[participant] + i];
                if (std::isnan(call.waitMicros))
                    continue;
                const double start = static_cast<double>(calls[i].startNanos - calls[0].startNanos) / kNanosPerMicro;
                call.ownWaitMicros = call.waitMicros - std::clamp(waitsUntil - start, 0.0, call.waitMicros);
                waitsUntil = std::max(waitsUntil, start + call.waitMicros);
                m_job.matches[call.match].sumOfWaitMicros += call.ownWaitMicros;
            }
        }
    }

    void addWaitsToSteps()
    {
        std::map<std::pair<RankId, StepId>, double> waits;
        for (const Job::Call& call : m_job.calls) {
            if (call.waitMicros > 0)
                waits[{call.rank, call.step}] += call.ownWaitMicros;
        }
        for (const RankId rank : m_job.order) {
            Job::Member& member = m_job.members[rank];
            for (Job::Part& part : member.parts)
                part.waitMicros =
                    member.hasWaits ? waits[{rank, part.id}] / static_cast<double>(member.devices.size()) : NAN;
        }
    }

    const Profile& m_profile;
    Job& m_job;
    std::vector<Participant> m_participants;
    /// For each participant, the position of its first call among the job's calls.
    std::vector<std::size_t> m_firstCalls;
    std::map<CollectiveShape, ShapeRowId> m_rows;
};

} // namespace

Job::Job(const Profile& profile, const Period& period)
{
    const Column<RankId, RankDigest> made =
        profile.isReduced() ? Column<RankId, RankDigest>() : digestRanks(profile, period);
    JobBuilder builder(profile, *this);
    for (const RankId rank : profile.ranks.ids())
        builder.addRank(rank, profile.isReduced() ? *profile.digests[rank] : made[rank]);
    builder.finish();
}

std::vector<SliceId> Job::partnersOf(SliceId slice) const
{
    std::vector<SliceId> partners;
    const auto own = std::ranges::find(calls, slice, &Call::slice);
    if (!slice || own == calls.end() || !own->match)
        return partners;
    for (const Call& call : calls) {
        if (call.match == own->match && call.slice != slice)
            partners.push_back(call.slice);
    }
    return partners;
}

const Job& jobOf(const ProfileIndex& index)
{
    return index.cached<Job>([&] { return Job(index.profile(), Period(index.profile(), {StepChoice::Kind::All})); });
}

} // namespace opscope
