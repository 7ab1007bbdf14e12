#pragma once

#include "profile/intervals.h"
#include "ranks/participants.h"

namespace opscope {

/// When one participant is busy, and with what. Work that overlaps counts once: compute hides communication, and both
/// hide copies. This is the one definition of exposed communication, which the summary, the Ranks and Collectives
/// views, digests and the timeline all read.
struct BusyTime {
    Intervals compute;
    /// This is the time in collectives that compute does not hide.
    Intervals exposedCommunication;
    /// This is the time in copies that neither of those hides.
    Intervals exposedCopies;
    /// These are the kernels and copies of an accelerator, lane after lane. It is empty for a host.
    std::vector<SliceId> acceleratorWork;
};

BusyTime busyTimeOf(const Profile& profile, const ParticipantLanes& participant);

/// When any participant of one rank computes, and when one communicates while none does.
struct RankActivity {
    IntervalSet compute{{}};
    IntervalSet communication{{}};
};

Column<RankId, RankActivity> activityOfRanks(const Profile& profile);

} // namespace opscope
