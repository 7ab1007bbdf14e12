#include "timeline/ruler.h"

#include "base/units.h"

#include <algorithm>

namespace opscope {
namespace {

/// These two keep the time of the next mark inside 63 bits.
constexpr Ticks kLongestDecade = 100'000'000'000'000'000;
constexpr Ticks kLatestMark = Ticks{1} << 62;
constexpr std::size_t kMostMarks = 1000;

/// Marks are 1, 2 or 5 times a power of ten apart. This is the least of those factors that reaches `needed`.
Ticks roundFactor(double needed)
{
    if (needed <= 1)
        return 1;
    if (needed <= 2)
        return 2;
    return 5;
}

/// Deep in a zoom, labels would differ only in their last digits. Their common part is then shown once, as an offset:
/// `3600 s +` before `7 ns` and `8 ns`.
Ticks commonOffset(Ticks firstMark, Ticks decade)
{
    constexpr Ticks kFewestDecades = 10'000;
    if (firstMark / decade < kFewestDecades)
        return 0;
    const Ticks unit = decade * 1000;
    return firstMark / unit * unit;
}

} // namespace

Ruler rulerFor(const TimeScale& scale, double widthPx, double spacingPx, std::int64_t ticksPerMicro)
{
    const double spacingTicks = spacingPx * scale.ticksPerPx;
    Ticks decade = 1;
    while (static_cast<double>(decade) * 5 < spacingTicks && decade < kLongestDecade)
        decade *= 10;
    const Ticks interval = decade * roundFactor(spacingTicks / static_cast<double>(decade));
    const Ticks firstMark = std::max<Ticks>(scale.origin, 0) / interval * interval;
    const Ticks offset = commonOffset(firstMark, decade);
    Ruler ruler;
    if (offset != 0)
        ruler.offset = units::exactTime(offset, ticksPerMicro) + " +";
    for (Ticks time = firstMark; time < kLatestMark && ruler.marks.size() < kMostMarks; time += interval) {
        const double xPx = scale.xOf(time);
        if (xPx > widthPx)
            break;
        ruler.marks.push_back({xPx, units::exactTime(time - offset, ticksPerMicro)});
    }
    return ruler;
}

} // namespace opscope
