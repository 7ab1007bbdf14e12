#pragma once

#include "base/wide.h"
#include "profile/digest.h"

#include <span>

/// Matches the calls of each collective across ranks, and finds from the matches how the hosts' clocks differ.
namespace opscope {

/// The kernels of one collective end within about this time of each other.
inline constexpr Wide kEndSlackNanos = 20'000;

struct Participant {
    const ParticipantDigest* digest = nullptr;
    std::string_view rankName;
    /// The name of the rank's host. If it is empty, the rank is taken to have a clock of its own.
    std::string_view host;
    bool hasMarkedSteps = false;
};

/// Refers to a call by the position of its participant, and by its position among that participant's calls.
struct CallRef {
    std::uint32_t participant = 0;
    std::uint32_t call = 0;
};

/// Holds the calls of one collective, which are those of at least two participants.
struct MatchedCalls {
    std::vector<CallRef> calls;
    /// Says whether a named group and a sequence number or a step decide the match, so that its times need not.
    bool isCertain = false;
    /// Says whether the calls name no group, and their times show that it is smaller than the job.
    bool isOfSubgroup = false;
};

/// Says how one participant's clock stands to the others.
struct ParticipantClock {
    /// What must be added to the participant's times to put them on the clock of the rank that is first by name.
    Wide offsetNanos = 0;
    /// Participants with the same number are on one host, or share enough collectives for their offsets to be trusted.
    std::size_t agreement = 0;
};

/// Gives the calls of a job's participants, with their times on one clock as far as `clocks` has been worked out.
struct JobCalls {
    explicit JobCalls(std::span<const Participant> all) : participants(all), clocks(all.size()) {}

    std::span<const Participant> participants;
    std::vector<ParticipantClock> clocks;

    const CollectiveCall& operator[](CallRef ref) const
    {
        return participants[ref.participant].digest->calls[ref.call];
    }
    const CollectiveShape& shapeOf(CallRef ref) const
    {
        return participants[ref.participant].digest->shapes[(*this)[ref].shape];
    }
    Wide startOf(CallRef ref) const { return (*this)[ref].startNanos + clocks[ref.participant].offsetNanos; }
    Wide endOf(CallRef ref) const { return startOf(ref) + (*this)[ref].nanos; }
};

struct CollectiveMatches {
    /// The order of the participants plays no part in what is matched, nor in the offsets. They must outlive this.
    explicit CollectiveMatches(std::span<const Participant> participants);

    JobCalls calls;
    std::vector<MatchedCalls> all;
    /// The number of matches that were dropped, because nothing but their order spoke for them and their times did not
    /// agree.
    std::int64_t doubtedCount = 0;
};

} // namespace opscope
