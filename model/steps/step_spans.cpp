#include "steps/step_spans.h"

#include <algorithm>

namespace opscope {

StepSpans::StepSpans(std::vector<Span> spans)
{
    std::stable_sort(spans.begin(), spans.end(), [](const Span& a, const Span& b) { return a.start < b.start; });
    std::vector<Span> open;
    const auto closeUpTo = [&](Ticks time) {
        while (!open.empty() && open.back().end <= time) {
            const Ticks end = open.back().end;
            while (!open.empty() && open.back().end <= end)
                open.pop_back();
            m_changes.push_back({end, open.empty() ? StepId() : open.back().step});
        }
    };
    for (const Span& span : spans) {
        closeUpTo(span.start);
        open.push_back({span.start, std::max(span.end, span.start + 1), span.step});
        m_changes.push_back({span.start, span.step});
    }
    closeUpTo(std::numeric_limits<Ticks>::max());
}

StepId StepSpans::at(Ticks time) const
{
    const auto later = std::partition_point(m_changes.begin(), m_changes.end(),
                                            [&](const Change& change) { return change.time <= time; });
    return later == m_changes.begin() ? StepId() : (later - 1)->step;
}

} // namespace opscope
