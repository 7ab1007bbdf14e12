#pragma once

#include "base/progress.h"

#include <QString>

/// Only Nsight Systems can read its own reports. These functions find or make the SQLite export that opscope opens.
namespace opscope {

/// Says what can be done to open a file. It is `None` unless the file is an Nsight Systems report, and either its
/// export exists or `nsys` is installed.
enum class NsightRemedy : std::uint8_t { None, OpenExport, MakeExport };
NsightRemedy nsightRemedyFor(const QString& path);

/// Runs `nsys export` unless the export is there already, and returns its path. Throws `FileError` and `Cancelled`.
std::string exportNsightReport(const std::string& reportPath, Progress& progress);

} // namespace opscope
