#pragma once

#include "readers/remote/remote_shell.h"

#include <vector>

/// Finds out what is on a host. All paths that are returned are absolute, with no `.` or `..` in them. All functions
/// throw `FileError`, without the name of what was asked for, and `Cancelled`.
namespace opscope {

/// A file up to this size is copied without a look at its start.
inline constexpr std::size_t kRemoteHeadBytes = std::size_t{256} << 10;

struct RemoteEntry {
    enum class Kind : std::uint8_t { SmallFile, LargeFile, Folder, UnreadableFolder, Link };

    std::string path;
    Kind kind = Kind::SmallFile;
    /// Where a link ends, after any further links. It is empty if the link leads to nothing.
    std::string target;
};

/// Says what a path of the user's leads to.
struct RemotePlace {
    /// The folder or the file, with no link before its last part.
    std::string path;
    bool isFolder = false;
    /// The rest of a path that leads on into an archive.
    std::string rest;
};

RemotePlace findRemote(RemoteShell& shell, const std::string& path);

/// Returns what lies directly in the folders, and what the links there lead to.
std::vector<RemoteEntry> listRemoteFolders(RemoteShell& shell, const std::vector<std::string>& folders);

/// Returns a file and the files beside it that are part of it: a database's logs, or a checkpoint's values. A link
/// comes with what it leads to.
std::vector<RemoteEntry> listRemoteFile(RemoteShell& shell, const std::string& file);

} // namespace opscope
