#pragma once

#include "profile/ids.h"

namespace opscope {

/// Maps times to pixels. The left edge is a whole tick plus a fraction, and times are subtracted before they become
/// doubles, so a nanosecond is still exact an hour into a trace.
struct TimeScale {
    Ticks origin = 0;
    /// The left edge lies this fraction of a tick after `origin`, from 0 to 1.
    double originFraction = 0;
    double ticksPerPx = 1;

    static TimeScale showing(Ticks from, Ticks to, double widthPx);

    /// Returns a scale that is zoomed out so far that `keptWithin` makes it show everything, at any width.
    static TimeScale everything() { return {.ticksPerPx = std::numeric_limits<double>::max()}; }

    double xOf(Ticks time) const { return (static_cast<double>(time - origin) - originFraction) / ticksPerPx; }
    /// Returns the time at `xPx`, rounded down to a whole tick.
    Ticks timeAt(double xPx) const;
    TimeScale pannedBy(double px) const;
    /// Returns the scale zoomed so that the time at `xPx` stays in place. A factor above 1 zooms in.
    TimeScale zoomedAt(double xPx, double factor) const;
    /// Returns the scale zoomed and panned just enough that it shows nothing outside [from, to] and a margin.
    TimeScale keptWithin(Ticks from, Ticks to, double widthPx) const;
    bool operator==(const TimeScale&) const = default;
};

} // namespace opscope
