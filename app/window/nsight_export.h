#pragma once

#include "base/progress.h"

#include <QString>

/// Gets from a report of Nsight Systems, which only its own program can read, to the export that opscope opens.
namespace opscope {

/// What can be done for `path`: nothing unless it is such a report, and either has an export or `nsys` is installed.
enum class NsightRemedy : std::uint8_t { None, OpenExport, MakeExport };
NsightRemedy nsightRemedyFor(const QString& path);

/// Runs `nsys export` unless the export is there already, and returns its path. Throws `FileError` and `Cancelled`.
std::string exportNsightReport(const std::string& reportPath, Progress& progress);

} // namespace opscope
