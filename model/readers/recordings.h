#pragma once

#include "base/progress.h"

#include <string>
#include <vector>

/// Finds the recordings in a folder or an archive.
namespace opscope {

class FolderTree;

/// Describes something that a search had to leave out. `what` is worded as a note about `path`.
struct Loss {
    std::string path;
    std::string what;
};

struct Recording {
    /// The title gives the first file's path below the folder that was searched, and says how many more files there
    /// are.
    std::string title;
    std::vector<std::string> files;
    /// Lists what the search had to leave out, any of which may have been part of this recording.
    std::vector<Loss> losses;
};

/// Reports that a folder holds more than one recording, so the user must choose. The message names them.
struct SeveralRecordings : FileError {
    SeveralRecordings(const std::string& folder, std::vector<Recording> found);
    std::vector<Recording> recordings;
};

/// Returns the recordings in `folder`. If it has none with timings, the folders below it are searched, and then the
/// archives there. Other files are skipped. Throws `FileError`, without the folder's name, if there is no recording.
std::vector<Recording> findRecordings(const std::string& folder, FolderTree& tree);

/// Returns the files beside `file` that complete it, if it is one part of a tfprof recording. A RunMetadata gets its
/// graph and op log. A graph or an op log gets the RunMetadata files too.
std::vector<std::string> findCompanions(const std::string& file, Progress& progress);

/// Says whether each of `files` is a RunMetadata or an op log, and so can be added to an open graph.
bool areAdditions(const std::vector<std::string>& files, Progress& progress);

} // namespace opscope
