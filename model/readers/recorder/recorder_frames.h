#pragma once

#include "readers/trace/events.h"

namespace opscope {

/// Says where and how a trace has recorded the Python frames of the thread that runs the steps.
struct SteppingThread {
    LaneId lane;
    StringId frameCategory;
    /// Says whether frames are named as TensorFlow names them, and not as PyTorch does.
    bool hasTensorFlowNames = false;
};

/// Takes the recorder's own functions out of sorted events. Each stretch of its work leaves one slice, which counts as
/// the profiler's own time. Returns the thread on which it worked most often, or none if the trace shows no such work.
std::optional<SteppingThread> removeRecordersFrames(Events& events);

} // namespace opscope
