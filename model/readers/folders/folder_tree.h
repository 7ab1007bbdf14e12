#pragma once

#include "readers/folders/inspection.h"
#include "readers/recordings.h"

namespace opscope {

/// What one folder holds, in natural order.
struct Listing {
    std::string path;
    bool isInArchive = false;
    std::vector<Found> files;
    /// Hidden ones are left out.
    std::vector<std::string> subfolders;
    std::vector<std::string> archives;
    std::vector<Loss> losses;
};

/// The folders on disk and those in archives, as one tree. It goes through each archive once.
class FolderTree {
public:
    explicit FolderTree(Progress& progress) : m_progress(progress) {}

    /// Makes the open file `archive` the folder `path`. Throws `ExpansionError`.
    void addArchive(const std::string& path, std::unique_ptr<InputFile> archive);
    /// Adds the archive on disk that `path` is or leads into, if there is one. Throws `FileError`.
    void addArchiveAt(const std::string& path);

    bool isFolder(const std::string& path) const;
    /// Null unless `path` is a file in an archive that was added.
    const Found* member(const std::string& path) const;
    /// `depth` is for files on disk; those in archives have been read whole anyway.
    Listing list(const std::string& path, SearchDepth depth) const;

private:
    Listing& folderInArchive(const std::string& path, const std::string& archivePath);
    Listing listOnDisk(const std::string& path, SearchDepth depth) const;

    Progress& m_progress;
    std::map<std::string, Listing> m_foldersInArchives;
    std::map<std::string, Found> m_members;
};

} // namespace opscope
