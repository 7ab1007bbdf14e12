#pragma once

#include "readers/recorder/recorder_data.h"
#include "readers/trace/events.h"

namespace opscope {

/// Gives the modules of a PyTorch trace their own names, and their parameters.
class RecordedModules {
public:
    /// Renames the modules' slices. The events must be sorted for the last time, and not mapped yet.
    RecordedModules(Events& events, const RecorderData& data);

    /// Adds an op for each parameter, in the scope of its module. Call it once the events have been mapped. A parameter
    /// that an earlier rank has too is the same one, and is not added again.
    void addParameters();

private:
    Events& m_events;
    const RecorderData& m_data;
    /// Holds the slice of each module's first call, which is none if it did not run.
    std::vector<SliceId> m_firstCalls;
};

} // namespace opscope
