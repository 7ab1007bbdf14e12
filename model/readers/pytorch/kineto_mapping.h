#pragma once

#include "readers/json/trace_header.h"
#include "readers/replays/replays.h"
#include "readers/trace/events.h"

namespace opscope {

/// Describes a profiler whose events have been reworded in Kineto's categories and arguments.
struct KinetoDialect {
    std::string producer;
    /// The hints tell the user how to record stacks and flops if the file lacks them.
    std::string stacksHint;
    std::string flopsHint;
    /// Tells the user how to record the capture of a graph.
    std::string captureHint;
    /// True if the program uses PyTorch, and so runs Python and has autograd's threads.
    bool runsPyTorch = false;
    /// True if the reader has given each process its rank already.
    bool statesRanks = false;
    /// True if every grid is counted in blocks, whichever call launched its kernel.
    bool statesGridsInBlocks = false;
    /// Arrows of this name lead from the host to the work that it launched. It is empty if ids say that instead.
    std::string launchArrow;
    /// Replayed work refers to these by `kNodeOrigin`.
    std::vector<NodeOrigin> nodeOrigins;
};

KinetoDialect dialectOfPyTorch();

/// Returns the PyTorch mapping for sorted events.
std::unique_ptr<TraceMapping> mappingInDialect(Events& events, const TraceHeader& header, KinetoDialect dialect);

} // namespace opscope
