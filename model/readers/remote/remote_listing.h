#pragma once

#include "readers/remote/remote_shell.h"

#include <vector>

namespace opscope {

/// A file up to this size is copied without a look at its start.
inline constexpr std::size_t kRemoteHeadBytes = std::size_t{256} << 10;

struct RemoteFile {
    /// The absolute path on the host. It has no `.` or `..` in it.
    std::string path;
    /// Whether the file is longer than `kRemoteHeadBytes`.
    bool isLarge = false;
    /// Whether the user named the file itself, and not a folder above it.
    bool isNamed = false;
};

struct RemoteListing {
    /// The absolute form of the path that was asked for. It may lead into an archive.
    std::string path;
    bool isFolder = false;
    std::vector<RemoteFile> files;
};

/// Lists the files that reading `path` on the host might touch: those that a search of a folder would come to, or else
/// the file and those beside it that belong to it. Throws `FileError`, without the path's name, and `Cancelled`.
RemoteListing listRemote(RemoteShell& shell, const std::string& path);

} // namespace opscope
