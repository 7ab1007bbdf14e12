#include "readers/trace/frame_sweep.h"

#include <algorithm>

namespace opscope {

void FrameSweep::openFramesUpTo(Ticks time)
{
    const Slices& slices = m_events.slices;
    for (; !m_rest.empty() && slices.start[SliceId(m_rest.first)] <= time; ++m_rest.first) {
        const SliceId next(m_rest.first);
        if (slices.kind[next] != SliceKind::PythonFrame || !slices.name[next])
            continue;
        while (!m_open.empty() && m_open.back().end <= slices.start[next])
            m_open.pop_back();
        const Ticks end = slices.end(next);
        const Ticks leastEnd = m_open.empty() ? end : std::min(end, m_open.back().leastEnd);
        m_open.push_back({.frame = m_events.frame(slices.name[next]), .end = end, .leastEnd = leastEnd});
    }
    while (!m_open.empty() && m_open.back().end < time)
        m_open.pop_back();
}

StackId FrameSweep::stackUpTo(std::size_t count)
{
    std::size_t known = count;
    while (known > 0 && !m_open[known - 1].stack)
        --known;
    StackId stack = known == 0 ? StackId() : m_open[known - 1].stack;
    for (; known < count; ++known) {
        stack = m_events.builder.stack(stack, m_open[known].frame);
        m_open[known].stack = stack;
    }
    return stack;
}

StackId FrameSweep::stackAround(SliceId slice)
{
    const Ticks end = m_events.slices.end(slice);
    openFramesUpTo(m_events.slices.start[slice]);

    // Usually all open frames outlast the slice. Up to the first that does not, the stack that is kept with the open
    // frames can be used.
    const auto outlastsSlice = [&](const Open& open) { return open.leastEnd >= end; };
    const auto cleanCount =
        static_cast<std::size_t>(std::partition_point(m_open.begin(), m_open.end(), outlastsSlice) - m_open.begin());
    // An annotation may span several lines, and belongs to the one on which it begins.
    const Column<FrameId, Frame>& frames = m_events.builder.profile().frames;
    if (cleanCount < m_open.size() && frames[m_open[cleanCount].frame].isLine)
        return stackUpTo(cleanCount + 1);
    StackId stack = stackUpTo(cleanCount);

    // A frame may outlive its caller, and still hold the slice. That is rare, so only the innermost few are tried.
    constexpr std::size_t kMostTried = 256;
    const std::size_t firstTried = std::max(cleanCount, m_open.size() - std::min(kMostTried, m_open.size()));
    for (const Open& open : std::span(m_open).subspan(firstTried)) {
        if (open.end >= end)
            stack = m_events.builder.stack(stack, open.frame);
    }
    return stack;
}

} // namespace opscope
