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
        for (const Party& party : digest.parties) {
            member.devices.push_back(deviceNameOn(m_profile.rankName(rank), party.device));
            addParty(rank, party);
            m_attendees.push_back({&party, m_profile.rankName(rank), digest.host, digest.hasMarkedSteps});
        }
        if (!member.parts.empty())
            m_job.order.push_back(rank);
    }

    /// The digests must still be there.
    void finish()
    {
        std::ranges::stable_sort(m_job.order, text::naturalLess, [&](RankId rank) { return m_profile.rankName(rank); });
        const Meetings meetings(m_attendees);
        for (const std::vector<Meetings::Seat>& seats : meetings.all) {
            std::vector<Job::Call*> calls;
            for (const Meetings::Seat seat : seats) {
                Job::Call* call = calls.emplace_back(&m_job.calls[m_firstCalls[seat.attendee] + seat.call]);
                m_job.members[call->rank].clockOffsetMicros =
                    static_cast<double>(meetings.offsetNanos[seat.attendee]) / kNanosPerMicro;
            }
            addMeeting(std::move(calls));
        }
        findOwnWaits();
        addWaitsToSteps();
        if (meetings.doubtedCount > 0) {
            m_job.note =
                fmt::format("{} could not be matched across ranks, since their times do not agree; they count as "
                            "transfer alone",
                            units::counted(meetings.doubtedCount, "collective"));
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

    void addParty(RankId rank, const Party& party)
    {
        std::vector<ShapeRowId> rows;
        for (const CollectiveShape& shape : party.shapes)
            rows.push_back(rowOf(shape));
        m_firstCalls.push_back(m_job.calls.size());
        for (const CollectiveCall& call : party.calls) {
            m_job.calls.push_back({.rank = rank,
                                   .party = static_cast<std::uint32_t>(m_attendees.size()),
                                   .shape = rows[call.shape],
                                   .run = call.run,
                                   .step = stepNumbered(call.step),
                                   .micros = static_cast<double>(call.nanos) / kNanosPerMicro,
                                   .exposedMicros = static_cast<double>(call.exposedNanos) / kNanosPerMicro});
        }
    }

    /// All leave together, so the shortest call is that of the last to arrive, and is all transfer. That needs no
    /// clock.
    void addMeeting(std::vector<Job::Call*> calls)
    {
        std::ranges::stable_sort(calls, {}, &Job::Call::micros);
        // An all-to-all goes by the rank that sends most.
        const ShapeRowId shape =
            std::ranges::max(calls, {}, [&](const Job::Call* call) { return m_job.shapes[call->shape].bytes; })->shape;
        const MeetingId id = m_job.meetings.add({.seatCount = std::ssize(calls)});
        for (Job::Call* call : calls) {
            call->meeting = id;
            call->shape = shape;
        }
        if (!allMustMeet(m_job.shapes[shape].kind))
            return;

        Job::Meeting& meeting = m_job.meetings[id];
        for (Job::Call* call : calls) {
            call->waitMicros = call->micros - calls[0]->micros;

            m_job.members[call->rank].hasWaits = true;
        }
        meeting.leadMicros = calls[1]->waitMicros;
        calls[0]->isLast = meeting.leadMicros > 0;
        if (calls[0]->isLast)
            meeting.lastRank = calls[0]->rank;
    }

    /// Gloo runs several collectives at once, and a rank that waits in two of them loses that time only once.
    void findOwnWaits()
    {
        for (std::size_t attendee = 0; attendee < m_attendees.size(); ++attendee) {
            const std::vector<CollectiveCall>& calls = m_attendees[attendee].party->calls;
            double waitsUntil = -HUGE_VAL;
            for (std::size_t i = 0; i < calls.size(); ++i) {
                Job::Call& call = m_job.calls[m_firstCalls[attendee] + i];
                if (std::isnan(call.waitMicros))
                    continue;
                const double start = static_cast<double>(calls[i].startNanos - calls[0].startNanos) / kNanosPerMicro;
                call.ownWaitMicros = call.waitMicros - std::clamp(waitsUntil - start, 0.0, call.waitMicros);
                waitsUntil = std::max(waitsUntil, start + call.waitMicros);
                m_job.meetings[call.meeting].sumOfWaitMicros += call.ownWaitMicros;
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
    std::vector<Attendee> m_attendees;
    /// For each attendee, where its calls start among the job's.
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

std::vector<RunId> Job::partnersOf(RunId run) const
{
    std::vector<RunId> partners;
    const auto own = std::ranges::find(calls, run, &Call::run);
    if (!run || own == calls.end() || !own->meeting)
        return partners;
    for (const Call& call : calls) {
        if (call.meeting == own->meeting && call.run != run)
            partners.push_back(call.run);
    }
    return partners;
}

const Job& jobOf(const ProfileIndex& index)
{
    return index.cached<Job>([&] { return Job(index.profile(), Period(index.profile(), {StepChoice::Kind::All})); });
}

} // namespace opscope
