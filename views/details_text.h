#pragma once

#include "analysis/details.h"
#include "timeline/counter_plot.h"
#include "views/selection.h"

#include <QString>

namespace opscope {

/// What has been worked out about a selection.
struct SelectionFacts {
    IndexPtr index;
    Selection selection;
    std::optional<OpDetails> ops;
    std::vector<std::pair<std::string, std::string>> arguments;
    std::vector<LiveBlock> liveBlocks;
    std::optional<Sample> sample;
};

/// Too slow for the GUI thread on a large recording.
SelectionFacts gatherFacts(const IndexPtr& index, const Selection& selection, const Options& options);

/// Rich text. Links are `op:N`, `run:N`, `frame:N` and `peak:`; pictures are named `lengths` and `steps`.
QString detailsText(const SelectionFacts& facts);

} // namespace opscope
