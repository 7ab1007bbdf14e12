#pragma once

#include "readers/trace/events.h"

namespace opscope {

/// Finds the Python frames that wholly contain each of a lane's slices, asked in order of start.
class FrameSweep {
public:
    /// Frames are the slices of kind `PythonFrame`.
    FrameSweep(Events& events, LaneId lane) : m_events(events), m_rest(events.lane(lane).slices) {}

    StackId stackAround(SliceId slice);

private:
    struct Open {
        FrameId frame;
        Ticks end = 0;
        /// The earliest end among this frame and those around it.
        Ticks leastEnd = 0;
        /// Interned on demand, since most frames hold no op.
        StackId stack;
    };

    void openFramesUpTo(Ticks time);
    /// The stack of the outermost `count` open frames.
    StackId stackUpTo(std::size_t count);

    Events& m_events;
    IdRange<SliceId> m_rest;
    std::vector<Open> m_open;
};

} // namespace opscope
