#include "readers/trace/frame_sweep.h"

#include <algorithm>

namespace opscope {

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

} // namespace opscope
