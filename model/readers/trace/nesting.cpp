#include "readers/trace/nesting.h"

#include "base/input_limits.h"

namespace opscope {

Nesting::Nesting(Events& events, Test test) : m_events(events), m_test(std::move(test)), m_parents(events)
{
    const Runs& runs = events.runs;
    for (const LaneId lane : events.lanes()) {
        RunId open;
        for (const RunId run : events.lane(lane).runs) {
            while (open && runs.end(open) <= runs.start[run])
                open = m_parents[open];
            m_parents[run] = open;
            if (m_test(run))
                open = run;
        }
    }
}

RunId Nesting::around(LaneId lane, Ticks time) const
{
    const Runs& runs = m_events.runs;
    const IdRange<RunId> range = m_events.lane(lane).runs;
    const auto first = runs.start.begin() + range.first;
    const auto after = std::upper_bound(first, runs.start.begin() + range.last, time);
    if (after == first)
        return {};
    RunId run(static_cast<std::size_t>(after - runs.start.begin()) - 1);
    if (!m_test(run))
        run = m_parents[run];
    for (std::uint32_t levels = 1; run && runs.end(run) < time; run = m_parents[run])
        limits::checkScopeDepth(levels++);
    return run;
}

PathId OpenScopes::around(Ticks start, Ticks duration)
{
    while (!m_open.empty() && m_open.back().second <= start + duration / 2)
        m_open.pop_back();
    return m_open.empty() ? PathId() : m_open.back().first;
}

void computeSelfTimes(Events& events, LaneId lane)
{
    Runs& runs = events.runs;
    const IdRange<RunId> range = events.lane(lane).runs;
    if (!range.empty()) {
        sweepSelfTime(runs, range, runs.start[RunId(range.first)], std::numeric_limits<Ticks>::max(),
                      [&](RunId run, Ticks ticks) { runs.self[run] += ticks; });
    }
}

} // namespace opscope
