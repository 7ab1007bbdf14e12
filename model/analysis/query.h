#pragma once

#include "query/report.h"

namespace opscope {

/// What the window and the command line both ask.
struct Question {
    IndexPtr index;
    /// Null unless another recording is compared with.
    IndexPtr baseline;
    View view = View::Scope;
    Options options;

    bool compares() const { return baseline || options.comparesWithItself(); }
};

/// Throws `UsageError` and `Cancelled`.
Report answer(const Question& question, const Progress& progress);

/// The rows that hold a notable change beyond noise, found by going down for as long as one child holds most of it.
/// Only the first children of a row are looked at, so the report should be sorted by change.
std::vector<RowId> concentratedChanges(const Report& comparison);
/// Whether total time grew by more than `percent`, and by more than the noise where that is known.
bool isRegression(const Report& comparison, double percent);

} // namespace opscope
