#pragma once

#include "profile/ids.h"

namespace opscope {

/// Maps times to pixels. The left edge is a whole tick plus a fraction, and times are subtracted before they become
/// doubles, so a nanosecond is still exact an hour into a trace.
struct TimeScale {
    Ticks origin = 0;
    /// From 0 to 1.
    double originFraction = 0;
    double ticksPerPx = 1;

    static TimeScale showing(Ticks from, Ticks to, double widthPx);

    double xOf(Ticks time) const { return (static_cast<double>(time - origin) - originFraction) / ticksPerPx; }
    /// Rounded down.
    Ticks timeAt(double xPx) const;
    TimeScale pannedBy(double px) const;
    /// Keeps the time at `xPx` in place. A factor above 1 zooms in.
    TimeScale zoomedAt(double xPx, double factor) const;
    /// No wider than [from, to] with a margin, and not outside it.
    TimeScale keptWithin(Ticks from, Ticks to, double widthPx) const;
    bool operator==(const TimeScale&) const = default;
};

} // namespace opscope
