#pragma once

#include "readers/read_settings.h"
#include "readers/trace/events.h"
#include "readers/xspace/plane_kinds.h"
#include "readers/xspace/plane_outline.h"

namespace opscope::xspace {

/// Holds the slices of one line. Their starts count from the line's base.
struct LineSlices {
    std::int64_t baseNanos = 0;
    IdRange<SliceId> slices;
};

/// Reads a plane's lines on all cores, and adds them as threads of the last process of `events`. Returns the lines that
/// have slices.
std::vector<LineSlices> readLines(InputStream& stream, const PlaneOutline& outline, const PlaneKinds& kinds,
                                  Events& events, const ReadSettings& settings);

} // namespace opscope::xspace
