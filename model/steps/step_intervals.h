#pragma once

#include "profile/ids.h"

namespace opscope {

/// Finds the step that a time lies in, among intervals that may nest and overlap.
class StepIntervals {
public:
    struct StepInterval {
        Ticks start = 0;
        Ticks end = 0;
        StepId step;
    };

    explicit StepIntervals(std::vector<StepInterval> intervals = {});

    /// Returns the step of the interval that started last among those that hold `time`, or none if no interval does. An
    /// interval of no length holds its start.
    StepId at(Ticks time) const;
    /// Does the same, and faster for times that mostly rise. `place` starts at 0, and is kept from call to call.
    StepId at(Ticks time, std::size_t& place) const;

private:
    /// From `time` until the next change, `at` gives `step`.
    struct Change {
        Ticks time = 0;
        StepId step;
    };

    std::vector<Change> m_changes;
};

} // namespace opscope
