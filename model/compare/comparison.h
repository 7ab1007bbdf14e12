#pragma once

#include "base/progress.h"
#include "query/options.h"
#include "query/question.h"
#include "query/rows/report.h"

namespace opscope {

/// What the baseline is asked, where the run is asked `options`.
Options baselineOptions(Options options);

/// The question's view with the figures of both sides on one tree, per step unless a step is chosen.
MeasuredTree compare(const Question& question, const Progress& progress);

/// The rows that hold a notable change beyond noise, found by going down for as long as one child holds most of it. In
/// a report that is sorted by wall time the change is that of wall time, whose noise is not known.
std::vector<RowId> concentratedChanges(const Report& comparison);
/// Whether total time grew by more than `percent`, and by more than the noise where that is known.
bool isRegression(const Report& comparison, double percent);

} // namespace opscope
