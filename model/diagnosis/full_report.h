#pragma once

#include "diagnosis/summary.h"
#include "timeline/timeline.h"

namespace opscope {

/// Holds all that goes into a report for a colleague: the summary, and the top rows of each view.
struct FullReport {
    struct TopTable {
        Report report;
        /// Only these few rows are listed, in the report's order. A listed row's parent is listed too, unless it is the
        /// root.
        std::vector<RowId> rows;
    };

    Question question;
    /// The summary is none for a reduced job.
    std::optional<Summary> summary;
    /// The timeline is none for a recording without slices.
    std::optional<Timeline> timeline;
    /// There is one table for each view that the recording can fill, except for the timeline.
    std::vector<TopTable> tables;
    /// Says whether the first table is the question's own view, with the question's filter.
    bool leadsWithOwnView = false;
};

/// Computes the summary and the tables for `question`. Throws `UsageError` and `Cancelled`.
FullReport compileReport(const Question& question, bool leadsWithOwnView, const Progress& progress);

} // namespace opscope
