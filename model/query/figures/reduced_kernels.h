#pragma once

#include "query/measured_tree.h"

namespace opscope {

/// Builds the kernels view of a reduced job, with the values of the measures that `options` wants. Throws `UsageError`
/// if one of them is not in the digests, and `Cancelled`.
void measureReducedKernels(MeasuredTree& measured, const Options& options, const Period& period,
                           const Progress& progress);

/// Says whether digests hold all that the question needs, so that the answer is the same as from the whole job.
bool canAnswerFromDigests(const View& view, const Options& options);

} // namespace opscope
