#include "readers/trace/step_spans.h"

#include <algorithm>

namespace opscope {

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

} // namespace opscope
