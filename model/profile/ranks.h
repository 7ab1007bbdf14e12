#pragma once

#include "base/wide.h"
#include "profile/ids.h"

#include <algorithm>
#include <tuple>

namespace opscope {

/// One process of a job. Every device belongs to a rank, so a recording of one process has one.
struct Rank {
    /// The rank's name, such as `rank3`, which goes before the names of its devices. It is none for a lone process that
    /// states no rank.
    StringId name;
    /// The name of the rank's host. It is none unless the producer recorded it.
    StringId host;
    /// The number of ranks that this one says the job has, or 0 if it does not say.
    std::int64_t worldSize = 0;
    /// The ticks that were added to the times of the rank's host to put them on the profile's clock, apart from the
    /// shift to the common origin.
    Wide clockOffset = 0;
    /// The interval from the start of the rank's first op to the end of its last. Without steps, it takes in the
    /// user's own Python before that. Nothing is known about the rank outside it.
    Interval recorded;
    /// The time at which the last of the rank's ops on the host ends.
    Ticks hostEnd = 0;
    /// The time until which the rank's accelerators worked on what was launched before the recording, or else 0.
    Ticks backlogEnd = 0;
    /// The intervals in which the rank's accelerators show no work although they may have had some. They are sorted and
    /// do not touch.
    std::vector<Interval> unrecorded;
    /// The intervals in which the accelerators idle for the costs of starting up, and those in which they idle for the
    /// profiler. Each list is sorted, and the two do not overlap. The steady step leaves both out.
    std::vector<Interval> startUp;
    std::vector<Interval> profilersOwn;
    /// The times of the steps that `opscope record` ran with the profiler off, in runs of consecutive steps. No run is
    /// empty.
    std::vector<std::vector<double>> unprofiledMicros;

    /// Returns the part of `recorded` after the backlog.
    Interval afterBacklog() const { return {std::clamp(backlogEnd, recorded.start, recorded.end), recorded.end}; }
};

/// What the producer says about a model of GPU or TPU. A number is 0 if it was not recorded.
struct Gpu {
    /// The name of the model, such as `NVIDIA H100 80GB HBM3`.
    StringId model;
    std::int64_t memoryBytes = 0;
    /// `major` and `minor` make up the compute capability.
    std::int64_t major = 0;
    std::int64_t minor = 0;
    std::int64_t multiprocessors = 0;
    std::int64_t threadsPerMultiprocessor = 0;
    std::int64_t sharedMemoryBytesPerMultiprocessor = 0;
    std::int64_t warpSize = 0;
    /// The peak rates that an XSpace states for its device. A TPU's teraflops are those for bfloat16.
    double statedTeraflops = 0;
    double statedGbPerSecond = 0;

    auto key() const
    {
        return std::tuple(model, memoryBytes, major, minor, multiprocessors, threadsPerMultiprocessor,
                          sharedMemoryBytesPerMultiprocessor, warpSize, statedTeraflops, statedGbPerSecond);
    }
};

} // namespace opscope
