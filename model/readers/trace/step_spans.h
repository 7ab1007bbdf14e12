#pragma once

#include "profile/ids.h"

namespace opscope {

/// Finds the step that a time lies in, among spans that may nest and overlap.
class StepSpans {
public:
    struct Span {
        Ticks start = 0;
        Ticks end = 0;
        StepId step;
    };

    explicit StepSpans(std::vector<Span> spans = {});

    /// The latest-started span that holds `time`. One of no length holds its start.
    StepId at(Ticks time) const;

private:
    /// Each time at which the answer changes, in order, with the answer from then on.
    std::vector<std::pair<Ticks, StepId>> m_changes;
};

} // namespace opscope
