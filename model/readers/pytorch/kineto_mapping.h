#pragma once

#include "readers/json/trace_header.h"
#include "readers/trace/events.h"

namespace opscope {

/// A profiler whose events have been put in Kineto's categories and arguments.
struct KinetoDialect {
    std::string producer;
    /// These two say how to record what the file lacks.
    std::string stacksHint;
    std::string flopsHint;
    /// The program is PyTorch's, so it runs Python and has autograd's threads.
    bool runsPyTorch = false;
    /// Its reader has given each process its rank already.
    bool statesRanks = false;
};

/// Applies the PyTorch mapping to sorted events.
void mapAsKineto(Events& events, const TraceHeader& header, KinetoDialect dialect);

} // namespace opscope
