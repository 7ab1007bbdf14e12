#pragma once

#include <cstddef>

namespace opscope {

/// Says how a recording is to be read. No figure depends on any of these settings.
struct ReadSettings {
    /// Says whether to keep the slices' arguments, which only a selection, a timeline export and SQL need.
    bool keepArguments = true;
    /// Says whether to keep what only SQL reads: the categories of slices, and the instants that are allocations.
    bool keepForSql = false;
    std::size_t batchBytes = std::size_t{256} << 10;
    /// Sets how many cores a load uses. 0 means `coreCount`.
    unsigned threads = 0;
    /// Says whether a file that is read alone belongs to a job, so that its rank needs a name even if it states none.
    bool isPartOfJob = false;
    /// Says whether a job that is reduced keeps the sums of its kernels, which are most of a digest.
    bool keepKernelDigests = true;
};

} // namespace opscope
