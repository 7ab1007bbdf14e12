#pragma once

#include "schedule/replay.h"

namespace opscope {

/// Returns the scenario that takes the profiler's cost out of the host's times, so that the steps of `coverage` take
/// `unprofiledMicros`, or come as near to that as they can. Kernels and waits keep their times. Throws `Cancelled`.
///
/// A profiler pays for each event that it records, however long the work is. So each piece of a thread first loses the
/// same small time, and a thousand short calls lose far more than one long loop. If that does not explain the whole
/// difference, the rest is taken from all the host's work in proportion.
Scenario withoutProfilersCost(const ProfileIndex& index, const Coverage& coverage, double unprofiledMicros,
                              const Progress& progress);

} // namespace opscope
