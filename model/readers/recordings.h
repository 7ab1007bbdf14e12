#pragma once

#include "base/progress.h"

#include <string>
#include <vector>

/// Finds the recordings in a folder or an archive.
namespace opscope {

class FolderTree;

/// Something that a search had to leave out, worded as a note about `path`.
struct Loss {
    std::string path;
    std::string what;
};

struct Recording {
    /// A path below the folder that was searched, and how many more files there are.
    std::string title;
    std::vector<std::string> files;
    /// Those that may have been part of it.
    std::vector<Loss> losses;
};

/// A folder holds more than one recording, so the user must choose. The message names them.
struct SeveralRecordings : FileError {
    SeveralRecordings(const std::string& folder, std::vector<Recording> found);
    std::vector<Recording> recordings;
};

/// The recordings in `folder` or, if it has none with timings, in the folders below it or else in the archives there.
/// Other files are skipped. Throws `FileError`, without the folder's name, if there is no recording.
std::vector<Recording> findRecordings(const std::string& folder, FolderTree& tree);

/// If `file` is one part of a tfprof recording, the files beside it that complete it: for a run its graph and
/// op log, and for a graph or an op log the runs too.
std::vector<std::string> findCompanions(const std::string& file, Progress& progress);

/// Whether each of `files` is a run or an op log, and so can be added to an open graph.
bool areAdditions(const std::vector<std::string>& files, Progress& progress);

} // namespace opscope
