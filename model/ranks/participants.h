#pragma once

#include "profile/digest.h"
#include "profile/intervals.h"

/// Finds who takes part in collectives, and their calls.
namespace opscope {

struct ParticipantLanes {
    RankId rank;
    StringId device;
    bool isAccelerator = false;
    /// Those that it computes on.
    std::vector<LaneId> lanes;
    /// Gloo communicates on threads of the host, which go with the first party of their rank.
    std::vector<LaneId> hostLanes;
};

/// By rank.
std::vector<ParticipantLanes> participantsOf(const Profile& profile);

/// The calls do not yet have their exposed times.
ParticipantDigest collectivesOf(const Profile& profile, const ParticipantLanes& participant);

/// Drops the rank's name from the front of a device's.
std::string deviceNameWithin(const Profile& profile, RankId rank, StringId device);

std::int64_t nanosOf(const Profile& profile, Wide ticks);

} // namespace opscope
