#pragma once

#include "base/progress.h"
#include "profile/profile_index.h"
#include "query/options.h"

#include <map>

namespace opscope {

/// A Python file of the profile, as found on this machine.
struct SourceFile {
    /// Empty if it was not found.
    std::string path;
    std::vector<std::string> lines;
    /// By line number, the time of the ops that have the line on their stack.
    std::map<std::int32_t, double> microsByLine;
    /// For the lines that the recording names, their text, or else their function as a comment.
    std::map<std::int32_t, std::string> recordedLines;
};

/// The file under `folder` that shares the longest ending with `recorded`, else `recorded` itself if it is here.
/// Only ordinary files of a sane size are ever chosen, so a path from a profile cannot name a device or a pipe.
std::string findSource(std::string_view recorded, const std::string& folder, const Progress& progress);

/// `path` is what `findSource` gave for `file`.
SourceFile openSource(const ProfileIndex& index, StringId file, const std::string& path, const Options& options);

} // namespace opscope
