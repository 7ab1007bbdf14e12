#pragma once

#include "timeline/time_scale.h"

#include <string>

namespace opscope {

struct RulerTick {
    double xPx = 0;
    std::string label;
};

struct Ruler {
    /// What the labels count from, such as `1.25 s +`; empty if that is the start of the recording.
    std::string offset;
    std::vector<RulerTick> ticks;
};

/// Returns ticks at round times, at least `spacingPx` apart.
Ruler rulerFor(const TimeScale& scale, double widthPx, double spacingPx, std::int64_t ticksPerMicro);

} // namespace opscope
