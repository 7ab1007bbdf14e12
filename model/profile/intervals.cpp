#include "profile/intervals.h"

#include <algorithm>

namespace opscope {

Intervals unionOf(Intervals any)
{
    const auto earlier = [](const Interval& a, const Interval& b) { return a.start < b.start; };
    if (!std::is_sorted(any.begin(), any.end(), earlier))
        std::sort(any.begin(), any.end(), earlier);
    std::size_t count = 0;
    for (const Interval next : any) {
        if (count > 0 && next.start <= any[count - 1].end)
            any[count - 1].end = std::max(any[count - 1].end, next.end);
        else if (next.length() > 0)
            any[count++] = next;
    }
    any.resize(count);
    return any;
}

Intervals intersection(const Intervals& a, const Intervals& b)
{
    Intervals both;
    for (auto x = a.begin(), y = b.begin(); x != a.end() && y != b.end(); x->end < y->end ? ++x : ++y) {
        if (const Interval common{std::max(x->start, y->start), std::min(x->end, y->end)}; common.length() > 0)
            both.push_back(common);
    }
    return both;
}

Ticks lengthOf(const Intervals& intervals)
{
    Ticks sum = 0;
    for (const Interval& interval : intervals)
        sum += interval.length();
    return sum;
}

Column<StepId, Interval> stepWindows(const Profile& profile)
{
    Column<StepId, Interval> windows;
    Step previous;
    for (const Step& step : profile.steps) {
        const bool follows = previous.start < step.start && previous.end < step.end;
        windows.push_back({follows ? std::max(step.start, previous.end) : step.start, step.end});
        previous = step;
    }
    return windows;
}

} // namespace opscope
