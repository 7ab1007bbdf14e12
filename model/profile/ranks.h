#pragma once

#include "base/wide.h"
#include "profile/ids.h"

#include <algorithm>
#include <tuple>

namespace opscope {

/// One process of a job. Every device belongs to a rank, so a recording of one process has one.
struct Rank {
    /// Such as `rank3`; it goes before the names of the rank's devices. None for a lone process that states no rank.
    StringId name;
    /// None unless the producer recorded it.
    StringId host;
    /// How many ranks the job has by this one's account; 0 if it does not say.
    std::int64_t worldSize = 0;
    /// What was added to the times of the rank's host to put them on the profile's clock, beyond the common origin.
    Wide clockOffset = 0;
    /// From the start of its first op to the end of its last. Nothing is known about the rank outside this.
    Interval recorded;
    /// This is when the last of its ops on the host ends.
    Ticks hostEnd = 0;
    /// Until then its accelerators worked on what was launched before the recording. It is 0 if they did not.
    Ticks backlogEnd = 0;
    /// Stretches in which its accelerators show no work although they may have had some, sorted and apart.
    std::vector<Interval> unrecorded;

    /// The part of `recorded` after the backlog.
    Interval afterBacklog() const { return {std::clamp(backlogEnd, recorded.start, recorded.end), recorded.end}; }
};

/// What the producer says about a model of GPU or TPU. A number is 0 if it was not recorded.
struct Gpu {
    /// Such as `NVIDIA H100 80GB HBM3`.
    StringId model;
    std::int64_t memoryBytes = 0;
    /// The compute capability.
    std::int64_t major = 0;
    std::int64_t minor = 0;
    std::int64_t multiprocessors = 0;
    std::int64_t threadsPerMultiprocessor = 0;
    std::int64_t sharedMemoryBytesPerMultiprocessor = 0;
    std::int64_t warpSize = 0;
    /// An XSpace brings its device's peaks. A TPU's rate is that for bfloat16.
    double statedTeraflops = 0;
    double statedGbPerSecond = 0;

    auto key() const
    {
        return std::tuple(model, memoryBytes, major, minor, multiprocessors, threadsPerMultiprocessor,
                          sharedMemoryBytesPerMultiprocessor, warpSize, statedTeraflops, statedGbPerSecond);
    }
};

} // namespace opscope
