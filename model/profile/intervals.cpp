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

Windows::Windows(Intervals any) : m_windows(unionOf(std::move(any))), m_lengthBefore{0}
{
    for (const Interval& window : m_windows)
        m_lengthBefore.push_back(m_lengthBefore.back() + window.length());
}

std::span<const Interval> Windows::overlapping(Interval interval) const
{
    const auto endsBefore = [&](const Interval& window) { return window.end <= interval.start; };
    const auto startsBeforeItsEnd = [&](const Interval& window) { return window.start < interval.end; };
    const auto first = std::partition_point(m_windows.begin(), m_windows.end(), endsBefore);
    const auto last = std::partition_point(first, m_windows.end(), startsBeforeItsEnd);
    return {first, last};
}

Ticks Windows::covered(const Intervals& intervals) const
{
    Ticks sum = 0;
    for (const Interval& interval : intervals) {
        const std::span<const Interval> met = overlapping(interval);
        if (met.empty())
            continue;
        const auto first = static_cast<std::size_t>(met.data() - m_windows.data());
        const Ticks wholeWindows = m_lengthBefore[first + met.size()] - m_lengthBefore[first];
        const Ticks beforeInterval = std::max<Ticks>(interval.start - met.front().start, 0);
        const Ticks afterInterval = std::max<Ticks>(met.back().end - interval.end, 0);
        sum += wholeWindows - beforeInterval - afterInterval;
    }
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
