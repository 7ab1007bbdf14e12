#include "timeline/time_scale.h"

#include <algorithm>
#include <cmath>

namespace opscope {
namespace {

constexpr double kFinestTicksPerPx = 1.0 / 128;
constexpr double kMarginPx = 12;
/// Panning stops here, which leaves room in 63 bits to add any time of a profile.
constexpr double kFarthestTicks = 4e18;

} // namespace

TimeScale TimeScale::showing(Ticks from, Ticks to, double widthPx)
{
    const double innerWidthPx = std::max(widthPx - 2 * kMarginPx, 1.0);
    const double fitting = static_cast<double>(std::max<Ticks>(to - from, 1)) / innerWidthPx;
    const double ticksPerPx = std::max(fitting, kFinestTicksPerPx);
    const double sparePx = widthPx - static_cast<double>(to - from) / ticksPerPx;
    return TimeScale{from, 0, ticksPerPx}.pannedBy(-sparePx / 2);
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
    if (xOf(to) < widthPx - kMarginPx)
        return TimeScale{to, 0, ticksPerPx}.pannedBy(kMarginPx - widthPx);
    return *this;
}

} // namespace opscope
