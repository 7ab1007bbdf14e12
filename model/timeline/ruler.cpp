#include "timeline/ruler.h"

#include "base/axis.h"
#include "base/units.h"

#include <algorithm>
#include <cmath>

namespace opscope {
namespace {

/// `kLongestInterval` and `kLatestMark` keep the time of the next mark inside 63 bits.
constexpr double kLongestInterval = 5e17;
constexpr Ticks kLatestMark = Ticks{1} << 62;
constexpr std::size_t kMostMarks = 1000;

/// Returns the time that labels count from, which is usually 0. Deep in a zoom, labels would differ only in their last
/// digits. Their common part is then shown once, as an offset: `3600 s +` before `7 ns` and `8 ns`.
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
    const Ticks interval = std::llround(roundInterval(std::clamp(spacingPx * scale.ticksPerPx, 1.0, kLongestInterval)));
    Ticks decade = 1;
    while (decade <= interval / 10)
        decade *= 10;
    const Ticks firstMark = std::max<Ticks>(scale.origin, 0) / interval * interval;
    const Ticks offset = commonOffset(firstMark, decade);
    Ruler ruler;
    if (offset != 0)
        ruler.offset = units::exactTime(offset, ticksPerMicro) + " +";
    for (Ticks time = firstMark; time < kLatestMark && ruler.ticks.size() < kMostMarks; time += interval) {
        const double xPx = scale.xOf(time);
        if (xPx > widthPx)
            break;
        ruler.ticks.push_back({xPx, units::exactTime(time - offset, ticksPerMicro)});
    }
    return ruler;
}

} // namespace opscope
