#pragma once

#include "timeline/time_scale.h"

#include <string>

namespace opscope {

struct RulerTick {
    double xPx = 0;
    std::string label;
};

struct Ruler {
    /// The labels count from this offset, such as `1.25 s +`. It is empty if they count from the start
    /// of the recording.
    std::string offset;
    std::vector<RulerTick> ticks;
};

/// Returns ticks at round times, at least `spacingPx` apart.
Ruler rulerFor(const TimeScale& scale, double widthPx, double spacingPx, std::int64_t ticksPerMicro);

} // namespace opscope
