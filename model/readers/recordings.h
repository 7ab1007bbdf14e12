#pragma once

#include "base/progress.h"

#include <optional>
#include <string>
#include <vector>

/// Which of the files in a folder belong together.
namespace opscope {

/// A file that is named like a rank's trace, but cannot be read as one.
struct SkippedFile {
    std::string path;
    std::string cause;
};

struct Recording {
    /// A path below the folder that was searched, and how many more files there are.
    std::string title;
    std::vector<std::string> files;
    /// Those in the same folder, any of which may have been part of it.
    std::vector<SkippedFile> skipped;
};

/// A folder holds more than one recording, so the user must choose. The message names them.
struct SeveralRecordings : FileError {
    SeveralRecordings(const std::string& folder, std::vector<Recording> found);
    std::vector<Recording> recordings;
};

/// The number in a name such as `rank3.json`.
std::optional<std::int64_t> rankInName(const std::string& path);

/// Whether a file that cannot be read is worth a note, because it seems meant to be a rank's trace.
bool isNamedLikeTrace(const std::string& path);

/// The recordings in `folder` or, if it has none with timings, in the folders below it. Other files are skipped.
std::vector<Recording> findRecordings(const std::string& folder, Progress& progress);

/// If `file` is one part of a tfprof recording, the files beside it that complete it: for a run its graph and
/// op log, and for a graph or an op log the runs too.
std::vector<std::string> findCompanions(const std::string& file, Progress& progress);

/// Whether each of `files` is a run or an op log, and so can be added to an open graph.
bool areAdditions(const std::vector<std::string>& files, Progress& progress);

} // namespace opscope
