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

/// The scopes that are open on one lane, for slices that come in order of start.
class OpenScopes {
public:
    /// The innermost scope that holds the middle of the slice. Clocks that round make neighbours overlap a little,
    /// and that must not put one inside the other.
    PathId around(Ticks start, Ticks duration);
    void open(PathId path, Ticks end) { m_open.emplace_back(path, end); }

private:
    std::vector<std::pair<PathId, Ticks>> m_open;
};

/// Sets the self time of each of the lane's summed runs.
void computeSelfTimes(Events& events, LaneId lane);

} // namespace opscope
