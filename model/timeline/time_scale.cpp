#include "timeline/time_scale.h"

#include <algorithm>
#include <cmath>

namespace opscope {
namespace {

constexpr double kFinestTicksPerPx = 1.0 / 128;
constexpr double kMarginPx = 12;
/// Leaves room to add any time of a profile.
constexpr double kFarthestTicks = 4e18;

} // namespace

TimeScale TimeScale::showing(Ticks from, Ticks to, double widthPx)
{
    const double ticksPerPx =
        static_cast<double>(std::max<Ticks>(to - from, 1)) / std::max(widthPx - 2 * kMarginPx, 1.0);
    const double kept = std::max(ticksPerPx, kFinestTicksPerPx);
    return TimeScale{from, 0, kept}.pannedBy((static_cast<double>(to - from) / kept - widthPx) / 2);
}

Ticks TimeScale::timeAt(double xPx) const
{
    return pannedBy(xPx).origin;
}

TimeScale TimeScale::pannedBy(double px) const
{
    const auto now = static_cast<double>(origin);
    const double ticks = std::clamp(originFraction + px * ticksPerPx, -kFarthestTicks - now, kFarthestTicks - now);
    const double whole = std::floor(ticks);
    return {origin + static_cast<Ticks>(whole), ticks - whole, ticksPerPx};
}

TimeScale TimeScale::zoomedAt(double xPx, double factor) const
{
    TimeScale zoomed = pannedBy(xPx);
    zoomed.ticksPerPx = std::max(ticksPerPx / factor, kFinestTicksPerPx);
    return zoomed.pannedBy(-xPx);
}

TimeScale TimeScale::keptWithin(Ticks from, Ticks to, double widthPx) const
{
    const TimeScale whole = showing(from, to, widthPx);
    if (ticksPerPx >= whole.ticksPerPx)
        return whole;
    if (xOf(from) > kMarginPx)
        return TimeScale{from, 0, ticksPerPx}.pannedBy(-kMarginPx);
    return xOf(to) < widthPx - kMarginPx ? TimeScale{to, 0, ticksPerPx}.pannedBy(kMarginPx - widthPx) : *this;
}

} // namespace opscope
