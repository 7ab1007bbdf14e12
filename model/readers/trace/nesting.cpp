#include "readers/trace/nesting.h"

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
    // Bounds the cost of a question on a lane that nests absurdly deep.
    constexpr int kMostLevels = 4096;
    const Runs& runs = m_events.runs;
    const IdRange<RunId> range = m_events.lane(lane).runs;
    const auto first = runs.start.begin() + range.first;
    const auto after = std::upper_bound(first, runs.start.begin() + range.last, time);
    if (after == first)
        return {};
    RunId run(static_cast<std::size_t>(after - runs.start.begin()) - 1);
    if (!m_test(run))
        run = m_parents[run];
    for (int level = 0; run && runs.end(run) < time; ++level)
        run = level < kMostLevels ? m_parents[run] : RunId();
    return run;
}

void FrameSweep::push(FrameId frame, Ticks end)
{
    m_open.push_back({frame, end, m_open.empty() ? end : std::min(end, m_open.back().leastEnd)});
}

StackId FrameSweep::stackUpTo(std::size_t count)
{
    std::size_t known = count;
    while (known > 0 && !m_open[known - 1].stack)
        --known;
    for (; known < count; ++known)
        m_open[known].stack =
            m_events.builder.stack(known == 0 ? StackId() : m_open[known - 1].stack, m_open[known].frame);
    return count == 0 ? StackId() : m_open[count - 1].stack;
}

StackId FrameSweep::stackAround(RunId run)
{
    const Runs& runs = m_events.runs;
    for (; !m_rest.empty() && runs.start[RunId(m_rest.first)] <= runs.start[run]; ++m_rest.first) {
        const RunId next(m_rest.first);
        if (const FrameId frame =
                runs.kind[next] == RunKind::PythonFrame ? m_events.frame(runs.name[next]) : FrameId()) {
            while (!m_open.empty() && m_open.back().end <= runs.start[next])
                m_open.pop_back();
            push(frame, runs.end(next));
        }
    }
    while (!m_open.empty() && m_open.back().end < runs.start[run])
        m_open.pop_back();
    const auto cleanEnd = std::partition_point(m_open.begin(), m_open.end(),
                                               [&](const Open& open) { return open.leastEnd >= runs.end(run); });
    StackId stack = stackUpTo(static_cast<std::size_t>(cleanEnd - m_open.begin()));
    // Frames that outlive their caller are rare, so only a bounded number of them is looked for.
    constexpr std::ptrdiff_t kMostStragglers = 256;
    for (auto open = std::max(cleanEnd, m_open.end() - std::min(kMostStragglers, m_open.end() - m_open.begin()));
         open != m_open.end(); ++open) {
        if (open->end >= runs.end(run))
            stack = m_events.builder.stack(stack, open->frame);
    }
    return stack;
}

void StepSpans::add(Ticks start, Ticks end, StepId step)
{
    m_spans.push_back({start, end, step});
    m_sorted = false;
}

StepId StepSpans::at(Ticks time)
{
    if (!std::exchange(m_sorted, true))
        std::stable_sort(m_spans.begin(), m_spans.end(),
                         [](const Span& a, const Span& b) { return a.start < b.start; });
    auto span = std::partition_point(m_spans.begin(), m_spans.end(), [&](const Span& s) { return s.start <= time; });
    // Steps of different threads may overlap, but never many at once.
    for (int tries = 0; tries < 8 && span != m_spans.begin(); ++tries) {
        if (--span; time < span->end || time == span->start)
            return span->step;
    }
    return {};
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
