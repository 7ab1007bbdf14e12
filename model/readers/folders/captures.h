#pragma once

#include "readers/folders/folder_tree.h"

/// Works out which of the files that a search has found belong together.
namespace opscope {

using Paths = std::vector<std::string>;

/// Holds the files of one recording, or of some of its ranks.
struct Capture {
    Paths files;
    /// Names the ranks that the files hold. It is empty if the capture is whole as it is, and joins no other.
    std::set<std::string> ranks;
    /// `format` and `job` are those of the first file. The format is null unless the files are traces or snapshots.
    const FileFormat* format = nullptr;
    JobClaim job;
};

Paths filesOf(const Listing& folder, Content content);
/// Returns the files that define the folder's TensorFlow graph.
Paths graphsOf(const Listing& folder);
/// Returns the folder's recordings that have timings or, failing those, its memory snapshots.
std::vector<Capture> capturesIn(const Listing& folder);
/// Joins the captures of a job that gave each rank, or each host, a folder of its own.
std::vector<Capture> joinedAcrossFolders(std::vector<Capture> captures);

} // namespace opscope
