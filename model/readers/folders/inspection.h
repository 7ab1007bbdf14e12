#pragma once

#include "readers/detection.h"
#include "readers/folders/member_reader.h"

namespace opscope {

/// Holds what a look at one of the files in a folder has shown.
struct Found {
    std::string path;
    /// The detected format is null if the file is no profile.
    Detected detected;
    JobClaim job;
    /// Holds the rank that the file's content names, or else its path. It is empty if neither names one.
    std::string rank;
    /// Says why the file is no profile, if it seems meant to be one. Otherwise it is empty.
    std::string fault;
    bool isArchive = false;
    /// Says where the file is in an archive. It is none for a file on disk.
    std::optional<Member> member;

    bool holds(Content content) const { return detected.format != nullptr && detected.format->content == content; }
};

/// Looks at a file on disk. A file that cannot be read is reported as no profile.
Found inspect(const std::string& path, SearchDepth depth, Progress& progress);
/// Looks at a file that is already open. A file that cannot be read is reported as no profile, but one that passes a
/// limit on unpacking throws `ExpansionError`.
Found inspect(const std::string& path, InputFile& file, SearchDepth depth);

} // namespace opscope
