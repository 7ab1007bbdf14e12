#pragma once

#include "timeline/slice_filter.h"
#include "writers/sink.h"

namespace opscope {

class JsonWriter;
struct FullReport;
struct Summary;

/// For tfprof's views its own text report, from its legend on, and for any other the grid.
void writeText(const Report& report, Sink& sink);
/// A line on the whole, and then a line for each row, in aligned columns.
void writeGrid(const Report& report, Sink& sink);
void writeJson(const Report& report, Sink& sink);
/// Adds its members to the object that `json` has open.
void writePrediction(const Prediction& prediction, JsonWriter& json);
void writeCsv(const Report& report, Sink& sink);
/// Chrome trace JSON of the runs of the report's ops.
void writeTimeline(const Report& report, SliceFilter::Settings settings, Sink& sink);
/// Chrome trace JSON in which each row of a code or scope report is a slice as long as its total time.
void writeFlameChart(const Report& report, Sink& sink);
/// A gzipped pprof profile of a code report, weighted by its one selected figure.
void writePprof(const Report& report, Sink& sink);
/// A ProfileProto that tfprof reads too.
void writeProfileProto(const Profile& profile, Sink& sink);

/// The digests of a reduced job, as `opscope reduce` stores them.
void writeDigests(const Profile& profile, Sink& sink);

/// One page, which needs neither a network nor scripts.
void writeHtml(const FullReport& report, Sink& sink);

void writeSummaryText(const Summary& summary, Sink& sink);
/// What was not recorded is null.
void writeSummaryJson(const Summary& summary, Sink& sink);

} // namespace opscope
