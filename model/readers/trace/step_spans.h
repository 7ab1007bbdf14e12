#pragma once

#include "profile/ids.h"

namespace opscope {

/// Time spans that each stand for a step.
class StepSpans {
public:
    void add(Ticks start, Ticks end, StepId step);
    /// The latest-started span that holds `time`.
    StepId at(Ticks time);

private:
    struct Span {
        Ticks start = 0;
        Ticks end = 0;
        StepId step;
    };
    std::vector<Span> m_spans;
    bool m_sorted = true;
};

} // namespace opscope
