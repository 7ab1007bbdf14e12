#pragma once

#include "base/wide.h"
#include "profile/digest.h"

#include <span>

/// Matches the calls of each collective across ranks, and finds from the matches how the hosts' clocks differ.
namespace opscope {

struct Participant {
    const ParticipantDigest* digest = nullptr;
    std::string_view rankName;
    /// The name of the rank's host. If it is empty, the rank is taken to have a clock of its own.
    std::string_view host;
    bool hasMarkedSteps = false;
};

struct CollectiveMatches {
    /// Refers to a call by the position of its participant, and by its position among that participant's calls.
    struct CallRef {
        std::uint32_t participant = 0;
        std::uint32_t call = 0;
    };

    /// The order of the participants plays no part in what is matched, nor in the offsets.
    explicit CollectiveMatches(std::span<const Participant> participants);

    /// The matches, each of which has the calls of at least two participants.
    std::vector<std::vector<CallRef>> all;
    /// What must be added to each participant's times to put them on the clock of the rank that is first by name.
    std::vector<Wide> offsetNanos;
    /// The number of matches that were dropped, because nothing but their order spoke for them and their times did not
    /// agree.
    std::int64_t doubtedCount = 0;
};

} // namespace opscope
