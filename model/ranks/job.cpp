#include "ranks/job.h"

#include "base/text.h"
#include "ranks/arrivals.h"
#include "ranks/digests.h"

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
        for (const MatchedCalls& match : matches.all)
            addMatch(matches.calls, match);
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
    using Parts = std::map<std::pair<RankId, StepId>, Job::Part*>;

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

    /// Returns the row of a match. Its ranks may state different sizes, and it takes the largest.
    ShapeRowId rowOf(const JobCalls& calls, const MatchedCalls& matched)
    {
        const CallRef largest =
            std::ranges::max(matched.calls, {}, [&](CallRef ref) { return calls.shapeOf(ref).bytes; });
        if (!matched.isOfSubgroup)
            return m_job.calls[idOf(largest)].shape;
        CollectiveShape shape = calls.shapeOf(largest);
        // The size of an all-gather that names no group was worked out from one rank's part and the size of the job.
        if (shape.bytes && shape.kind == CollectiveKind::AllGather && shape.groupSize > 0)
            shape.bytes = *shape.bytes / shape.groupSize * std::min(shape.groupSize, std::ssize(matched.calls));
        shape.groupSize = std::ssize(matched.calls);
        return rowOf(shape);
    }

    CallId idOf(CallRef ref) const { return CallId(m_firstCalls[ref.participant] + ref.call); }

    void addMatch(const JobCalls& calls, const MatchedCalls& matched)
    {
        const ShapeRowId shape = rowOf(calls, matched);
        const std::vector<CallWait> waits = waitsOf(calls, matched);
        const MatchId id = m_job.matches.add({});
        for (std::size_t i = 0; i < waits.size(); ++i) {
            const CallRef ref = matched.calls[i];
            m_job.matches[id].calls.push_back(idOf(ref));
            Job::Call& call = m_job.calls[idOf(ref)];
            call.match = id;
            call.shape = shape;
            call.waitMicros = static_cast<double>(waits[i].nanos) / kNanosPerMicro;
            call.awaited = waits[i].nanos > 0 ? idOf(matched.calls[waits[i].awaited]) : CallId();
            Job::Member& member = m_job.members[call.rank];
            member.hasWaits = true;
            member.clockOffsetMicros = static_cast<double>(calls.clocks[ref.participant].offsetNanos) / kNanosPerMicro;
        }

        const CollectiveKind kind = m_job.shapes[shape].kind;
        const CallWait longest = std::ranges::max(waits, {}, &CallWait::nanos);
        const bool isTie = waitsForAllRanks(kind) && std::ranges::count(waits, 0, &CallWait::nanos) > 1;
        if (kind == CollectiveKind::SendReceive)
            m_job.hasPipeline = true;
        else if (longest.nanos > 0 && !isTie)
            m_job.calls[idOf(matched.calls[longest.awaited])].isLast = true;
    }

    /// Sets each call's own wait. Gloo runs several collectives at once, and a rank that waits in two of them loses
    /// that time only once.
    void findOwnWaits()
    {
        for (std::size_t participant = 0; participant < m_participants.size(); ++participant) {
            const std::vector<CollectiveCall>& calls = m_participants[participant].digest->calls;
            double waitsUntil = -HUGE_VAL;
            for (std::size_t i = 0; i < calls.size(); ++i) {
                Job::Call& call = m_job.calls[CallId(m_firstCalls[participant] + i)];
                if (std::isnan(call.waitMicros))
                    continue;
                const double start = static_cast<double>(calls[i].startNanos - calls[0].startNanos) / kNanosPerMicro;
                call.ownWaitMicros = call.waitMicros - std::clamp(waitsUntil - start, 0.0, call.waitMicros);
                waitsUntil = std::max(waitsUntil, start + call.waitMicros);
                m_job.matches[call.match].sumOfWaitMicros += call.ownWaitMicros;
                call.exposedWaitMicros =
                    std::clamp(call.exposedMicros - call.transferMicros(), 0.0, call.ownWaitMicros);
            }
        }
    }

    void addWaitsToSteps()
    {
        Parts parts;
        for (const RankId rank : m_job.order) {
            for (Job::Part& part : m_job.members[rank].parts) {
                parts[{rank, part.id}] = &part;
                part.waitMicros = m_job.members[rank].hasWaits ? 0 : NAN;
            }
        }
        for (const Job::Call& call : m_job.calls) {
            const auto found = call.match ? parts.find({call.rank, call.step}) : parts.end();
            if (found == parts.end())
                continue;
            const double participantCount = m_job.participantCountOf(call.rank);
            found->second->waitMicros += call.ownWaitMicros / participantCount;
            if (m_job.shapes[call.shape].kind == CollectiveKind::SendReceive)
                found->second->bubbleMicros += call.exposedWaitMicros / participantCount;
            found->second->hasWaits = true;
        }
        if (m_job.hasPipeline)
            addDrainToBubbles(parts);
    }

    /// The last stages are done first, and wait for the first one in whatever collective comes next. That is their
    /// bubble too, as far as the stage that they wait for has the longer one in sends and receives.
    void addDrainToBubbles(const Parts& parts)
    {
        struct Drain {
            double waitMicros = 0;
            double longestBubbleMicros = 0;
        };
        std::map<std::pair<RankId, StepId>, Drain> drains;
        for (const Job::Call& call : m_job.calls) {
            if (!call.awaited || m_job.shapes[call.shape].kind == CollectiveKind::SendReceive)
                continue;
            const auto awaited = parts.find({m_job.calls[call.awaited].rank, m_job.calls[call.awaited].step});
            if (awaited == parts.end() || !parts.contains({call.rank, call.step}))
                continue;
            Drain& drain = drains[{call.rank, call.step}];
            drain.waitMicros += call.exposedWaitMicros / m_job.participantCountOf(call.rank);
            drain.longestBubbleMicros = std::max(drain.longestBubbleMicros, awaited->second->bubbleMicros);
        }
        for (const auto& [key, drain] : drains) {
            double& bubbleMicros = parts.at(key)->bubbleMicros;
            bubbleMicros += std::clamp(drain.longestBubbleMicros - bubbleMicros, 0.0, drain.waitMicros);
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
    const auto digestOf = [&](RankId rank) -> const RankDigest& {
        return profile.isReduced() ? *profile.digests[rank] : made[rank];
    };
    // The calls are most of a large job's memory, and a column that grows holds them twice while it moves.
    std::size_t callCount = 0;
    for (const RankId rank : profile.ranks.ids()) {
        for (const ParticipantDigest& participant : digestOf(rank).participants)
            callCount += participant.calls.size();
    }
    calls.reserve(callCount);

    JobBuilder builder(profile, *this);
    for (const RankId rank : profile.ranks.ids())
        builder.addRank(rank, digestOf(rank));
    builder.finish();
}

std::vector<SliceId> Job::partnersOf(SliceId slice) const
{
    std::vector<SliceId> partners;
    const auto own = std::ranges::find(calls, slice, &Call::slice);
    if (!slice || own == calls.end() || !own->match)
        return partners;
    for (const CallId call : matches[own->match].calls) {
        if (calls[call].slice != slice)
            partners.push_back(calls[call].slice);
    }
    return partners;
}

const Job& jobOf(const ProfileIndex& index)
{
    return index.cached<Job>([&] { return Job(index.profile(), Period(index.profile(), {StepChoice::Kind::All})); });
}

} // namespace opscope
