#pragma once

#include "base/inputs.h"
#include "base/progress.h"
#include "profile/profile.h"
#include "readers/read_settings.h"

namespace opscope {

/// When a job's traces are reduced to digests rather than held whole.
enum class Reducing : std::uint8_t {
    Never,
    /// If there are so many, or such large ones, that holding them would be slow.
    LargeJobs,
    AnyJob,
    /// Even a lone trace. Any other kind of recording is refused.
    Always,
};

/// Loads as `loadProfile` does, or else reads one trace at a time on each core and keeps only their digests, so that
/// memory follows the largest trace. Throws what `loadProfile` does.
std::shared_ptr<const Profile> loadOrReduce(const Inputs& inputs, Reducing when, Progress& progress,
                                            const ReadSettings& settings = {});

} // namespace opscope
