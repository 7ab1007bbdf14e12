#pragma once

#include "timeline/slice_filter.h"
#include "writers/sink.h"

namespace opscope {

class JsonWriter;
class SqlStatement;
struct FullReport;
struct Summary;

/// Writes tfprof's text report, from its legend on, if the view is one of tfprof's. Writes the grid for any other view.
void writeText(const Report& report, Sink& sink);
/// Writes a line that describes the whole, and then a line for each row, in aligned columns.
void writeGrid(const Report& report, Sink& sink);
void writeJson(const Report& report, Sink& sink);
/// Adds the prediction's members to the object that `json` has open.
void writePrediction(const Prediction& prediction, JsonWriter& json);
void writeCsv(const Report& report, Sink& sink);
/// Appends a quoted cell. A spreadsheet would run one that starts like a formula, so that gets an apostrophe first.
void appendCsvText(std::string& out, std::string_view text);
/// Writes the slices of the report's ops as Chrome trace JSON.
void writeTimeline(const Report& report, SliceFilter::Settings settings, Sink& sink);
/// Writes Chrome trace JSON in which each row of a code or scope report is a slice as long as its total time.
void writeFlameChart(const Report& report, Sink& sink);
/// Writes a code report as a gzipped pprof profile, weighted by its one selected figure.
void writePprof(const Report& report, Sink& sink);
/// Writes a ProfileProto that tfprof reads too.
void writeProfileProto(const Profile& profile, Sink& sink);

/// These functions write all rows of a query.
void writeResultAsText(SqlStatement& statement, Sink& sink);
void writeResultAsCsv(SqlStatement& statement, Sink& sink);
void writeResultAsJson(SqlStatement& statement, const std::vector<std::string>& notes, Sink& sink);

/// Writes the digests of a reduced job, as `opscope reduce` stores them.
void writeDigests(const Profile& profile, Sink& sink);

/// Writes one HTML page, which needs neither a network nor scripts.
void writeHtml(const FullReport& report, Sink& sink);

void writeSummaryText(const Summary& summary, Sink& sink);
/// Writes the summary as JSON, with null for whatever was not recorded.
void writeSummaryJson(const Summary& summary, Sink& sink);

} // namespace opscope
