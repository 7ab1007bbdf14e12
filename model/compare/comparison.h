#pragma once

#include "base/progress.h"
#include "query/options.h"
#include "query/question.h"
#include "query/rows/report.h"

namespace opscope {

/// Returns the options for the baseline, where `options` are those for the current recording.
Options baselineOptions(Options options);

/// Returns the question's view of the baseline alone, where `options` are the baseline's.
MeasuredTree measureBaseline(const Question& question, const Options& options, const Progress& progress);

/// Returns the question's view with the figures of both sides on one tree. They cover the steps that
/// `Question::comparedSteps` chooses.
MeasuredTree compare(const Question& question, const Progress& progress);

/// Returns the rows that hold a notable change beyond noise. They are found by going down the tree for as long as one
/// child holds most of its parent's change. In a report that is sorted by wall time the change is that of wall time.
std::vector<RowId> concentratedChanges(const Report& comparison);

} // namespace opscope
