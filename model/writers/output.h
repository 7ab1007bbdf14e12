#pragma once

#include "diagnosis/summary.h"
#include "timeline/slice_filter.h"

/// Sends a result to the writer and the place that `-output` names.
namespace opscope {

/// Throws `UsageError` if the view or the profile has no such output.
void checkOutput(const Profile& profile, const View* view, const Options& options);
/// Throws `FileError` if `path` is one of the files that the question's recording or baseline was read from.
void refuseToOverwriteInput(const Question& question, const std::string& path);

/// Writes any output but a picture or HTML, to where `report.options.output` says. Throws `FileError` and `Cancelled`.
void writeOutput(const Report& report, const Progress& progress, SliceFilter::Settings settings = {});
/// The same for a summary, which has only text and JSON.
void writeOutput(const Summary& summary, const Output& output, const Progress& progress);

/// Works out and writes the HTML report, to where `question.options.output` says.
void writeHtmlOutput(const Question& question, bool leadsWithOwnView, const Progress& progress);

} // namespace opscope
