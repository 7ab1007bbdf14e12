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
    /// The innermost slice that passes the test and holds `time`, its end included.
    RunId around(LaneId lane, Ticks time) const;

private:
    Events& m_events;
    Test m_test;
    PerSlice<RunId> m_parents;
};

/// Finds the Python frames that wholly contain each of a lane's slices, asked in order of start.
class FrameSweep {
public:
    /// Frames are the slices of kind `PythonFrame`.
    FrameSweep(Events& events, LaneId lane) : m_events(events), m_rest(events.lane(lane).runs) {}

    StackId stackAround(RunId run);

private:
    struct Open {
        FrameId frame;
        Ticks end = 0;
        /// The earliest end among this frame and those around it.
        Ticks leastEnd = 0;
        /// Interned on demand, since most frames hold no op.
        StackId stack;
    };

    void push(FrameId frame, Ticks end);
    StackId stackUpTo(std::size_t count);

    Events& m_events;
    IdRange<RunId> m_rest;
    std::vector<Open> m_open;
};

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

/// Sets the self time of each of the lane's summed runs.
void computeSelfTimes(Events& events, LaneId lane);

} // namespace opscope
