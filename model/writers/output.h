#pragma once

#include "diagnosis/summary.h"
#include "sql/statement.h"
#include "timeline/slice_filter.h"

/// Sends a result to the writer and the place that `-output` names.
namespace opscope {

/// Throws `UsageError` if the view or the profile has no such output.
void checkOutput(const Profile& profile, const View* view, const Options& options);
/// Throws `FileError` if `path` is one of the files that the question's recording or baseline was read from.
void refuseToOverwriteInput(const Question& question, const std::string& path);

/// Writes the report in any format but a picture or HTML, to the place that `report.options.output` names. Throws
/// `FileError` and `Cancelled`.
void writeOutput(const Report& report, const Progress& progress, SliceFilter::Settings settings = {});
/// Writes the summary as text or JSON, its only formats, to the place that `output` names. Throws `FileError` and
/// `Cancelled`.
void writeOutput(const Summary& summary, const Output& output, const Progress& progress);

/// Throws `UsageError` unless the rows of a query can be written in this format.
void checkQueryOutput(const Output& output);
/// Runs the query, and writes its rows to the place that `output` names. Throws what `SqlStatement` and `writeFile` do.
void writeOutput(const SqlQuery& query, const Output& output, const Progress& progress);

/// Works out the HTML report, and writes it to the place that `question.options.output` names.
void writeHtmlOutput(const Question& question, bool leadsWithOwnView, const Progress& progress);

} // namespace opscope
