#pragma once

#include "profile/digest.h"
#include "profile/intervals.h"

/// Finds who takes part in collectives, and their calls.
namespace opscope {

struct ParticipantLanes {
    RankId rank;
    StringId device;
    bool isAccelerator = false;
    /// The lanes that the participant computes on.
    std::vector<LaneId> lanes;
    /// The host's threads, on which Gloo communicates. Only the first participant of a rank has them.
    std::vector<LaneId> hostLanes;
};

/// Returns the participants of all ranks, in the order of ranks.
std::vector<ParticipantLanes> participantsOf(const Profile& profile);

/// Returns the participant's calls of collectives, in order of time. The calls do not yet have their exposed times.
ParticipantDigest collectivesOf(const Profile& profile, const ParticipantLanes& participant);

/// Returns the device's name without the rank's name at its front.
std::string deviceNameWithin(const Profile& profile, RankId rank, StringId device);

std::int64_t nanosOf(const Profile& profile, Wide ticks);

} // namespace opscope
