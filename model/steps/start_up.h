#pragma once

#include "profile/profile.h"

namespace opscope {

/// Finds the start-up, which is what happens only at the beginning, and the time that the profiler says is its own. It
/// marks the leading steps that are not steady, and gives each rank the intervals that the steady step leaves out.
/// The steps must have been measured.
void findStartUp(Profile& profile);

/// Returns the outermost slices in which a framework compiles, sorted by lane and start. Where Python's call of a
/// jitted function compiles, the slice is that whole call.
std::vector<SliceId> compilationsOf(const Profile& profile);

/// Holds the wall time that the steady step leaves out, as the mean over ranks.
struct SetApartTime {
    double startUpMicros = 0;
    double profilerMicros = 0;
};

SetApartTime measureSetApartTime(const Profile& profile);

} // namespace opscope
