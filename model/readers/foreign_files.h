#pragma once

#include <optional>
#include <string>
#include <vector>

/// Recognises files that people take for profiles but opscope cannot read. Each description says what the file is and
/// what to open instead.
namespace opscope {

struct ForeignFile {
    std::string description;
    /// Says whether the file is another profiler's recording.
    bool isProfile = false;
};

/// Describes a foreign file from its first bytes, which have not been decoded as text. Returns none if it does not know
/// the file, and claims no file that opscope can read.
std::optional<ForeignFile> foreignBinary(std::string_view head, const std::string& path);
/// Does the same for the JSON of other profilers, which might pass for a damaged trace.
std::optional<ForeignFile> foreignJson(std::string_view head);

inline constexpr std::string_view kWriteAheadLog =
    "it is the write-ahead log of an SQLite database, whose rows are read only if both are unpacked and the database "
    "is opened";
/// Describes a text file that is in no known format. The result is empty if nothing more can be said.
std::string describeForeignText(std::string_view head, const std::string& path);
std::string describeForeignDatabase(const std::vector<std::string>& tables);

/// Says whether a file that starts with `head` is a report of Nsight Systems, which only `nsys export` can read.
bool isNsightReport(std::string_view head);
/// Returns the path at which `nsys export` puts the report's tables.
std::string nsightExportOf(const std::string& reportPath);
/// Returns the program and the arguments that export a report to `exportPath`.
std::vector<std::string> nsightExportCommand(const std::string& reportPath, const std::string& exportPath);

} // namespace opscope
