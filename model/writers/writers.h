#pragma once

#include "timeline/slice_filter.h"
#include "writers/sink.h"

namespace opscope {

/// tfprof's text report, from its legend on.
void writeText(const Report& report, Sink& sink);
void writeJson(const Report& report, Sink& sink);
void writeCsv(const Report& report, Sink& sink);
/// Chrome trace JSON of the runs of the report's ops.
void writeTimeline(const Report& report, SliceFilter::Settings settings, Sink& sink);
/// Chrome trace JSON in which each row of a code or scope report is a slice as long as its total time.
void writeFlameChart(const Report& report, Sink& sink);
/// A gzipped pprof profile of a code report, weighted by its one selected figure.
void writePprof(const Report& report, Sink& sink);
/// A ProfileProto that tfprof reads too.
void writeProfileProto(const Profile& profile, Sink& sink);

/// Throws `UsageError` if the view or the profile has no such output.
void checkOutput(const Profile& profile, View view, const Options& options);
/// Writes any output but a picture, to where `report.options.output` says. Refuses to overwrite an input.
void writeOutput(const Report& report, const Progress& progress, SliceFilter::Settings settings = {});
/// Throws `FileError` if `path` is one of the files that the profile was read from.
void refuseToOverwriteInput(const Profile& profile, const std::string& path);

/// `+1.25ms`, `-3us` or `0us`.
std::string signedTime(double micros);
/// `+12.5%`, `new` or `gone`.
std::string describePercent(const Change& change);

} // namespace opscope
