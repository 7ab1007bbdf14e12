#pragma once

#include "diagnosis/summary.h"

namespace opscope {

/// All that goes into a report for a colleague.
struct FullReport {
    struct TopTable {
        Report report;
        /// The few rows that are listed, in the report's order. A row's parent is among them.
        std::vector<RowId> rows;
    };

    Question question;
    /// None for a reduced job.
    std::optional<Summary> summary;
    /// One for each view that the recording can fill.
    std::vector<TopTable> tables;
    /// The first table is the question's own view, with its filter.
    bool leadsWithOwnView = false;
};

/// Throws `UsageError` and `Cancelled`.
FullReport compileReport(const Question& question, bool leadsWithOwnView, const Progress& progress);

} // namespace opscope
