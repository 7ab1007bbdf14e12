#pragma once

#include "readers/detection.h"
#include "readers/folders/member_reader.h"

namespace opscope {

/// What a look at one of the files in a folder has shown.
struct Found {
    std::string path;
    /// Its format is null if it is no profile.
    Detected detected;
    JobClaim job;
    /// From its content, else from its path. Empty if neither names one.
    std::string rank;
    /// Why it is no profile, if it seems meant to be one.
    std::string fault;
    bool isArchive = false;
    /// None for a file on disk.
    std::optional<Member> member;

    bool holds(Content content) const { return detected.format != nullptr && detected.format->content == content; }
};

/// Looks at a file on disk. One that cannot be read is no profile.
Found inspect(const std::string& path, SearchDepth depth, Progress& progress);
/// The same for a file that is open. Throws `ExpansionError`.
Found inspect(const std::string& path, InputFile& file, SearchDepth depth);

} // namespace opscope
