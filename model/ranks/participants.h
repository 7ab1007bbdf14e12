#pragma once

#include "profile/digest.h"
#include "profile/intervals.h"

/// Finds who takes part in collectives, and their calls.
namespace opscope {

struct PartyLanes {
    RankId rank;
    StringId device;
    bool isAccelerator = false;
    /// Those that it computes on.
    std::vector<LaneId> lanes;
    /// Gloo communicates on threads of the host, which go with the first party of their rank.
    std::vector<LaneId> hostLanes;
};

/// By rank.
std::vector<PartyLanes> partiesOf(const Profile& profile);

/// The calls do not yet have their exposed times.
Party collectivesOf(const Profile& profile, const PartyLanes& party);

/// Drops the rank's name from the front of a device's.
std::string deviceNameWithin(const Profile& profile, RankId rank, StringId device);

std::int64_t nanosOf(const Profile& profile, Wide ticks);

} // namespace opscope
