#pragma once

#include "readers/folders/inspection.h"
#include "readers/recordings.h"

#include <functional>

namespace opscope {

/// Lists what one folder holds, in natural order.
struct Listing {
    std::string path;
    bool isInArchive = false;
    std::vector<Found> files;
    /// Lists the paths of the subfolders that are not hidden.
    std::vector<std::string> subfolders;
    std::vector<std::string> archives;
    std::vector<Loss> losses;
};

/// Presents the folders on disk and those in archives as one tree. It goes through each archive once.
class FolderTree {
public:
    explicit FolderTree(Progress& progress) : m_progress(progress) {}

    /// Adds the open file `archive` to the tree as the folder `path`. Throws `ExpansionError`.
    void addArchive(const std::string& path, std::unique_ptr<InputFile> archive);
    /// Adds the archive on disk that `path` is or leads into, if there is one. Throws `FileError`.
    void addArchiveAt(const std::string& path);

    /// If it is set, a search calls this with each level of folders before it lists them. It lets a copy of remote
    /// folders be made just as far as the search goes.
    std::function<void(const std::vector<std::string>& folders)> beforeLevel;

    bool isFolder(const std::string& path) const;
    /// Returns what was found at `path`, or null unless that is a file in an archive that was added.
    const Found* member(const std::string& path) const;
    /// Lists a folder. `depth` applies only to files on disk, since those in archives have been read whole anyway.
    Listing list(const std::string& path, SearchDepth depth) const;

private:
    Listing& folderInArchive(const std::string& path, const std::string& archivePath);
    Listing listOnDisk(const std::string& path, SearchDepth depth) const;

    Progress& m_progress;
    std::map<std::string, Listing> m_foldersInArchives;
    std::map<std::string, Found> m_members;
};

} // namespace opscope
