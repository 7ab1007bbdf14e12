#pragma once

#include "timeline/highlight.h"

namespace opscope {

/// Finds `text`, whatever its case, in the names of slices and kernels, the names and types of their ops, and the
/// values of their arguments. With a `range`, only slices that reach into it count.
Highlight highlightText(const Timeline& timeline, std::string_view text, const std::optional<TimeRange>& range,
                        const Progress& progress);

} // namespace opscope
