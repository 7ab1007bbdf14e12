#pragma once

#include "base/progress.h"
#include "profile/profile_index.h"
#include "query/options.h"

#include <map>

namespace opscope {

/// Holds a Python file that the profile names, as it was found on this machine.
struct SourceFile {
    /// The path is empty if the file was not found.
    std::string path;
    std::vector<std::string> lines;
    /// Maps a line number to the time of that line's rows in the code view, in microseconds. That is wall time for a
    /// trace, and op time for tfprof's files.
    std::map<std::int32_t, double> microsByLine;
    /// Maps the number of each line that the recording names to its recorded text, or else to a comment that names its
    /// function.
    std::map<std::int32_t, std::string> recordedLines;
    /// Says whether the file has been edited since, so that only `recordedLines` fit the times.
    bool hasChanged = false;
};

/// Returns the file under `folder` whose path shares the longest ending with `recorded`, or else `recorded` itself if
/// it exists on this machine, or else an empty string. Only ordinary files of a sane size are ever chosen, so a path
/// from a profile cannot name a device or a pipe.
std::string findSource(std::string_view recorded, const std::string& folder, const Progress& progress);

/// Returns the file that a relative `recorded` path names in the folder of the recording, or an empty string.
std::string findSourceBeside(const Profile& profile, std::string_view recorded);

/// Reads a source file, and adds the time that the recording has for each line. `path` is what `findSource` returned
/// for `file`.
SourceFile openSource(const IndexPtr& index, StringId file, const std::string& path, const Options& options,
                      const Progress& progress);

} // namespace opscope
