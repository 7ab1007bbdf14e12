#include "timeline/time_scale.h"

#include "base/units.h"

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

std::string exactTime(Ticks ticks, std::int64_t ticksPerMicro)
{
    const Wide picos = Wide{ticks} * units::picosPerTick(ticksPerMicro);
    std::int64_t unitPicos = 1'000'000'000'000;
    for (const char* unit : {" s", " ms", " us", " ns"}) {
        if (picos >= unitPicos || picos <= -unitPicos)
            return units::exactMicros(picos, unitPicos) + unit;
        unitPicos /= 1000;
    }
    return picos == 0 ? "0" : units::exactMicros(picos, 1) + " ps";
}

Ruler rulerFor(const TimeScale& scale, double widthPx, double spacingPx, std::int64_t ticksPerMicro)
{
    constexpr Ticks kLongestDecade = 100'000'000'000'000'000;
    Ticks decade = 1;
    while (static_cast<double>(decade) * 5 < spacingPx * scale.ticksPerPx && decade < kLongestDecade)
        decade *= 10;
    const double needed = spacingPx * scale.ticksPerPx / static_cast<double>(decade);
    const Ticks interval = decade * (needed <= 1 ? 1 : needed <= 2 ? 2 : 5);
    const Ticks first = std::max<Ticks>(scale.origin, 0) / interval * interval;
    // Deep in a zoom, labels would differ only in their last digits.
    const Ticks offset = first / decade >= 10'000 ? first / (decade * 1000) * (decade * 1000) : 0;
    Ruler ruler{offset == 0 ? "" : exactTime(offset, ticksPerMicro) + " +"};
    for (Ticks time = first; scale.xOf(time) <= widthPx && ruler.marks.size() < 1000 && time < Ticks{1} << 62;
         time += interval)
        ruler.marks.push_back({scale.xOf(time), exactTime(time - offset, ticksPerMicro)});
    return ruler;
}

} // namespace opscope
