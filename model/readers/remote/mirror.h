#pragma once

#include "readers/recordings.h"
#include "readers/remote/remote_listing.h"

#include <filesystem>
#include <set>

namespace opscope {

/// Repeats a part of one host's tree of files in a folder here, links included. Members throw `FileError` unless every
/// file has come whole, and `Cancelled`.
class Mirror {
public:
    /// `folder` must have no link in its path.
    Mirror(const std::string& host, const std::string& folder, Progress& progress);

    /// Copies all that reading `path` on the host would touch, and returns the path of the copy.
    std::string copy(const std::string& path);
    /// Lists what the host did not let the user read.
    std::vector<Loss> losses;

private:
    std::string copyOf(const std::string& path) const { return m_root + path; }
    void fillFolders(const std::vector<std::string>& copies);
    void add(const std::vector<RemoteEntry>& entries, bool isNamed);
    std::vector<std::string> copySmallFilesAndHeads(const std::vector<RemoteEntry>& files);
    void copyLargeFiles(const std::vector<std::string>& paths);
    bool receiveInto(const std::string& copy, Progress& bytesDone);
    void makeFolder(const std::filesystem::path& folder) const;
    [[noreturn]] void failToWrite(std::error_code error) const;

    /// The copy of the host's `/`.
    std::string m_root;
    Progress& m_progress;
    RemoteShell m_shell;
    std::set<std::string> m_filledFolders;
    std::set<std::string> m_wholeFiles;
};

} // namespace opscope
