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
    const auto later = std::partition_point(m_changes.begin(), m_changes.end(),
                                            [&](const Change& change) { return change.time <= time; });
    return later == m_changes.begin() ? StepId() : (later - 1)->step;
}

} // namespace opscope
