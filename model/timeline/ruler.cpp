#include "timeline/ruler.h"

#include "base/units.h"

#include <algorithm>

namespace opscope {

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
    Ruler ruler{offset == 0 ? "" : units::exactTime(offset, ticksPerMicro) + " +"};
    for (Ticks time = first; scale.xOf(time) <= widthPx && ruler.marks.size() < 1000 && time < Ticks{1} << 62;
         time += interval)
        ruler.marks.push_back({scale.xOf(time), units::exactTime(time - offset, ticksPerMicro)});
    return ruler;
}

} // namespace opscope
