#pragma once

#include "readers/trace/events.h"

#include <algorithm>
#include <functional>

/// Which slices lie around which. Everything here needs sorted events.
namespace opscope {

/// For each slice, the latest-started slice of its lane that passes a test and has not ended at its start.
class Nesting {
public:
    using Test = std::function<bool(RunId)>;

    Nesting(Events& events, Test test);

    RunId parent(RunId run) const { return m_parents[run]; }
    /// The innermost slice that passes the test and holds `time`, its end included. Throws `FileError` rather than
    /// climb out of more slices than a scope may have levels.
    RunId around(LaneId lane, Ticks time) const;

private:
    Events& m_events;
    Test m_test;
    PerSlice<RunId> m_parents;
};

/// Sets the self time of each of the lane's summed runs.
void computeSelfTimes(Events& events, LaneId lane);

} // namespace opscope
