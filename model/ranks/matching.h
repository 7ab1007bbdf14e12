#pragma once

#include "base/wide.h"
#include "profile/digest.h"

#include <span>

/// Matches the calls of one collective across ranks, and from those their hosts' clocks.
namespace opscope {

struct Participant {
    const ParticipantDigest* digest = nullptr;
    std::string_view rankName;
    /// If it is empty, the rank is taken to have a clock of its own.
    std::string_view host;
    bool hasMarkedSteps = false;
};

struct CollectiveMatches {
    /// Positions among the attendees, and among that one's calls.
    struct CallRef {
        std::uint32_t participant = 0;
        std::uint32_t call = 0;
    };

    /// The order of the attendees plays no part in what is matched, nor in the offsets.
    explicit CollectiveMatches(std::span<const Participant> participants);

    /// Each has at least two seats.
    std::vector<std::vector<CallRef>> all;
    /// What must be added to each attendee's times to put them on the clock of the rank that is first by name.
    std::vector<Wide> offsetNanos;
    /// How many matches were dropped, because nothing but their order spoke for them and their times did not agree.
    std::int64_t doubtedCount = 0;
};

} // namespace opscope
