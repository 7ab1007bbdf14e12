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

Intervals without(const Intervals& whole, const Intervals& removed)
{
    Intervals rest;
    auto cut = removed.begin();
    for (Interval left : whole) {
        cut = std::partition_point(cut, removed.end(), [&](const Interval& each) { return each.end <= left.start; });
        for (auto next = cut; next != removed.end() && next->start < left.end; ++next) {
            if (next->start > left.start)
                rest.push_back({left.start, next->start});
            left.start = next->end;
        }
        if (left.length() > 0)
            rest.push_back(left);
    }
    return rest;
}

Interval overlapOf(Interval a, Interval b)
{
    const Ticks start = std::max(a.start, b.start);
    return {start, std::max(start, std::min(a.end, b.end))};
}

IntervalSet::IntervalSet(Intervals any) : m_intervals(unionOf(std::move(any))), m_lengthBefore{0}
{
    for (const Interval& member : m_intervals)
        m_lengthBefore.push_back(m_lengthBefore.back() + member.length());
}

std::span<const Interval> IntervalSet::overlapping(Interval interval) const
{
    const auto endsBefore = [&](const Interval& member) { return member.end <= interval.start; };
    const auto startsBeforeItsEnd = [&](const Interval& member) { return member.start < interval.end; };
    const auto first = std::partition_point(m_intervals.begin(), m_intervals.end(), endsBefore);
    const auto last = std::partition_point(first, m_intervals.end(), startsBeforeItsEnd);
    return {first, last};
}

Ticks IntervalSet::covered(Interval interval) const
{
    const std::span<const Interval> met = overlapping(interval);
    if (met.empty())
        return 0;
    const auto first = static_cast<std::size_t>(met.data() - m_intervals.data());
    const Ticks wholeMembers = m_lengthBefore[first + met.size()] - m_lengthBefore[first];
    const Ticks beforeInterval = std::max<Ticks>(interval.start - met.front().start, 0);
    const Ticks afterInterval = std::max<Ticks>(met.back().end - interval.end, 0);
    return wholeMembers - beforeInterval - afterInterval;
}

Ticks IntervalSet::covered(const Intervals& intervals) const
{
    Ticks sum = 0;
    for (const Interval& interval : intervals)
        sum += covered(interval);
    return sum;
}

} // namespace opscope
