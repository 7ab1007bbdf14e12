#pragma once

#include "base/progress.h"
#include "profile/profile_index.h"

namespace opscope {

/// A copy of the recording whose steps are the outermost matches of `regex`. Annotations and Python functions are
/// tried first, then modules and ops, then kernels. Throws `UsageError` if nothing matches, and `Cancelled`.
IndexPtr withStepMarker(const ProfileIndex& index, const std::string& regex, const Progress& progress);

} // namespace opscope
