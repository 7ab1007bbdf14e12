#pragma once

#include "base/inputs.h"
#include "base/progress.h"
#include "profile/profile.h"
#include "readers/read_settings.h"

namespace opscope {

/// Says when a job's traces are reduced to digests rather than held whole.
enum class Reducing : std::uint8_t {
    Never,
    /// Reduces a job if its traces are so many, or so large, that holding them would be slow.
    LargeJobs,
    AnyJob,
    /// Reduces even a lone trace. Any recording other than traces or digests is refused.
    Always,
};

/// Loads as `loadProfile` does, unless `when` calls for reducing. It then reads one trace at a time on each core and
/// keeps only their digests, so that memory follows the largest trace. A small job from `opscope record` is
/// reduced from the whole, which its correction needs. Throws what `loadProfile` does.
std::shared_ptr<const Profile> loadOrReduce(const Inputs& inputs, Reducing when, Progress& progress,
                                            const ReadSettings& settings = {});

} // namespace opscope
