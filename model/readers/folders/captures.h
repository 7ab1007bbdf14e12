#pragma once

#include "readers/folders/folder_tree.h"

/// Which of the files that were found belong together.
namespace opscope {

using Paths = std::vector<std::string>;

/// The files of one recording, or of some of its ranks.
struct Capture {
    Paths files;
    /// Empty if it is whole as it is.
    std::set<std::string> ranks;
    /// These two are those of its first file.
    const FileFormat* format = nullptr;
    JobClaim job;
};

Paths filesOf(const Listing& folder, Content content);
/// The files that define the folder's TensorFlow graph.
Paths graphsOf(const Listing& folder);
/// The folder's recordings with timings.
std::vector<Capture> capturesIn(const Listing& folder);
/// Joins the captures of a job that gave each rank, or each host, a folder of its own.
std::vector<Capture> joinedAcrossFolders(std::vector<Capture> captures);

} // namespace opscope
