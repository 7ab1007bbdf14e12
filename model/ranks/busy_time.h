#pragma once

#include "profile/intervals.h"
#include "ranks/participants.h"

namespace opscope {

/// Says when one participant is busy, and with what. Work that overlaps counts once: compute hides communication, and
/// both hide copies. The summary, the Ranks and Collectives views, digests and the timeline all read this one
/// definition of exposed communication.
struct BusyTime {
    Intervals compute;
    /// The time in collectives that compute does not hide.
    Intervals exposedCommunication;
    /// The time in copies that neither compute nor communication hides.
    Intervals exposedCopies;
    /// The kernels and copies of an accelerator, lane after lane. The list is empty for a host.
    std::vector<SliceId> acceleratorWork;
};

BusyTime busyTimeOf(const Profile& profile, const ParticipantLanes& participant);

/// Says when any participant of one rank computes, and when any communicates while none computes.
struct RankActivity {
    IntervalSet compute{{}};
    IntervalSet communication{{}};
};

Column<RankId, RankActivity> activityOfRanks(const Profile& profile);

} // namespace opscope
