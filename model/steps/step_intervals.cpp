#include "steps/step_intervals.h"

#include <algorithm>

namespace opscope {

StepIntervals::StepIntervals(std::vector<StepInterval> intervals)
{
    std::stable_sort(intervals.begin(), intervals.end(),
                     [](const StepInterval& a, const StepInterval& b) { return a.start < b.start; });
    std::vector<StepInterval> open;
    const auto closeUpTo = [&](Ticks time) {
        while (!open.empty() && open.back().end <= time) {
            const Ticks end = open.back().end;
            while (!open.empty() && open.back().end <= end)
                open.pop_back();
            m_changes.push_back({end, open.empty() ? StepId() : open.back().step});
        }
    };
    for (const StepInterval& interval : intervals) {
        closeUpTo(interval.start);
        open.push_back({interval.start, std::max(interval.end, interval.start + 1), interval.step});
        m_changes.push_back({interval.start, interval.step});
    }
    closeUpTo(std::numeric_limits<Ticks>::max());
}

StepId StepIntervals::at(Ticks time) const
{
    std::size_t place = 0;
    return at(time, place);
}

StepId StepIntervals::at(Ticks time, std::size_t& place) const
{
    // `place` counts the changes up to the time that was last asked for.
    const auto isPast = [&](const Change& change) { return change.time <= time; };
    const bool isStillRight = place <= m_changes.size() && (place == 0 || isPast(m_changes[place - 1])) &&
                              (place == m_changes.size() || !isPast(m_changes[place]));
    if (!isStillRight)
        place = static_cast<std::size_t>(std::ranges::partition_point(m_changes, isPast) - m_changes.begin());
    return place == 0 ? StepId() : m_changes[place - 1].step;
}

} // namespace opscope
