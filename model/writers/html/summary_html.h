#pragma once

#include "diagnosis/summary.h"

namespace opscope::html {

struct SummaryMarkup {
    /// The sheet has the verdict, the plan and the rankings. The background has the files, the notes and the like.
    std::string sheet;
    std::string background;
};

/// Renders the summary's sections as elements of a page that has the style of style.h.
SummaryMarkup summaryOf(const Summary& summary);

} // namespace opscope::html
