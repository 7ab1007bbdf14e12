#pragma once

#include "base/progress.h"
#include "profile/profile_index.h"

namespace opscope {

/// Returns the same recording with the outermost matches of `regex` as its steps. The two profiles share all large
/// tables except the column of each slice's step. Annotations and Python functions are tried first, then modules and
/// ops, then kernels. Throws `UsageError` if nothing matches, and `Cancelled`.
IndexPtr withStepMarker(const ProfileIndex& index, const std::string& regex, const Progress& progress);

} // namespace opscope
