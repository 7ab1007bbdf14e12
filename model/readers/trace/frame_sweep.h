#pragma once

#include "readers/trace/events.h"

namespace opscope {

/// Finds the Python frames that wholly contain each of a lane's slices. Ask about the slices in order of their start.
class FrameSweep {
public:
    /// Takes the lane's slices of kind `PythonFrame` as the frames.
    FrameSweep(Events& events, LaneId lane) : m_events(events), m_rest(events.lane(lane).slices) {}

    StackId stackAround(SliceId slice);

private:
    struct Open {
        FrameId frame;
        Ticks end = 0;
        /// Holds the earliest end among this frame and those around it.
        Ticks leastEnd = 0;
        /// The stack that ends in this frame is none until it is needed, since most frames hold no op.
        StackId stack;
    };

    void openFramesUpTo(Ticks time);
    /// Returns the stack of the outermost `count` open frames.
    StackId stackUpTo(std::size_t count);

    Events& m_events;
    IdRange<SliceId> m_rest;
    std::vector<Open> m_open;
};

} // namespace opscope
