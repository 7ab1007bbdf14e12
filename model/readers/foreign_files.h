#pragma once

#include <optional>
#include <string>
#include <vector>

/// Files that people take for profiles. Each description says what the file is and what to open instead.
namespace opscope {

struct ForeignFile {
    std::string description;
    /// It is another profiler's recording.
    bool isProfile = false;
};

/// Judges the first bytes of a file that has not been decoded as text. It claims none that opscope can read.
std::optional<ForeignFile> foreignBinary(std::string_view head, const std::string& path);
/// For text in no known format. Empty if nothing more can be said.
std::string describeForeignText(std::string_view head, const std::string& path);
std::string describeForeignDatabase(const std::vector<std::string>& tables);

/// Whether the file on disk is a report of Nsight Systems, which only `nsys export` can read.
bool isNsightReport(std::string_view head);
/// Where `nsys export` puts the report's tables.
std::string nsightExportOf(const std::string& reportPath);
/// The program and its arguments that make an export.
std::vector<std::string> nsightExportCommand(const std::string& reportPath, const std::string& exportPath);

} // namespace opscope
