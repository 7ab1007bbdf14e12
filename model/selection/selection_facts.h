#pragma once

#include "selection/details.h"
#include "selection/selection.h"
#include "timeline/counter_plot.h"

namespace opscope {

/// What has been worked out about a selection.
struct SelectionFacts {
    IndexPtr index;
    Selection selection;
    /// The figures of the selection's ops. It is none if it has no ops, or if the period holds none of its runs.
    std::optional<OpDetails> ops;
    /// A selection stays when the step or the time range changes. If the period then holds none of its runs, this is
    /// the period's description, and otherwise it is empty.
    std::string emptyPeriod;
    std::vector<std::pair<std::string, std::string>> arguments;
    /// For a slice of the host, the accelerator's work that was launched from inside it.
    double launchedMicros = 0;
    std::int64_t launchedCount = 0;
    /// For a point on a counter: its value, the largest holders, and how much of the value they leave unexplained.
    std::optional<Sample> sample;
    std::vector<LiveBlock> liveBlocks;
    double otherBytes = 0;
};

/// Too slow for the GUI thread on a large recording.
SelectionFacts gatherFacts(const IndexPtr& index, const Selection& selection, const Options& options);

} // namespace opscope
