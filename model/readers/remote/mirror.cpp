#include "readers/remote/mirror.h"

#include "base/remote_path.h"
#include "base/text.h"
#include "readers/bytes/archive.h"
#include "readers/database/database.h"
#include "readers/folders/archive_walk.h"
#include "readers/folders/file_names.h"
#include "readers/folders/folder_tree.h"
#include "readers/sources.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

namespace opscope {
namespace {

namespace fs = std::filesystem;

/// Says what to do with a large file in a folder, of which only the start has been copied.
enum class Verdict : std::uint8_t {
    CopyWhole,
    /// Its start is enough to tell the user what it is, such as another profiler's recording.
    KeepHead,
    Drop,
};

/// A run's folder holds weights and data beside its traces, so only what may be a profile is worth copying.
Verdict verdictOnHead(const std::string& copy, Progress& progress)
{
    // A graph may have much before the field that tells its format, and a database's logs are part of it.
    const auto suffixes = {".meta", ".pb", "-wal", "-journal"};
    if (isNamedLikeTrace(copy) || std::ranges::any_of(suffixes, [&](const char* end) { return copy.ends_with(end); }))
        return Verdict::CopyWhole;
    try {
        InputFile head(copy, progress);
        if (startsWithArchive(head.stream()))
            return mayHoldProfiles(copy) ? Verdict::CopyWhole : Verdict::Drop;
        if (startsWithDatabase(head.stream()))
            return Verdict::CopyWhole;
        const Detected detected = detect(head, copy, Effort::Browsing);
        if (detected.format != nullptr || detected.isJson() || detected.encoding == Encoding::Blank)
            return Verdict::CopyWhole;
        return detected.foreign.empty() ? Verdict::Drop : Verdict::KeepHead;
    } catch (const FileError&) {
        return Verdict::Drop;
    }
}

} // namespace

Mirror::Mirror(const std::string& host, const std::string& folder, Progress& progress)
    : m_root(folder + "/" + RemotePath{host, ""}.name()), m_progress(progress), m_shell(host, progress)
{
}

std::string Mirror::copy(const std::string& path)
{
    m_progress.begin("Listing the remote files", 0);
    const RemotePlace place = findRemote(m_shell, path);
    std::vector<std::string> files{copyOf(place.path)};
    if (place.isFolder) {
        makeFolder(copyOf(place.path));
        Progress unseen(&m_progress);
        FolderTree tree(unseen);
        tree.beforeLevel = [this](const std::vector<std::string>& copies) { fillFolders(copies); };
        files.clear();
        for (const Recording& recording : findRecordings(copyOf(place.path), tree))
            files.insert(files.end(), recording.files.begin(), recording.files.end());
    } else {
        add(listRemoteFile(m_shell, place.path), true);
    }

    // A trace's captures of CUDA graphs lie in a folder beside it, where no search goes.
    std::set<std::string> captureFolders;
    for (const std::string& file : files)
        captureFolders.insert(fs::path(file).replace_filename("capture_traces"));
    if (const std::string beside = *captureFolders.begin(); !place.isFolder && !fs::exists(beside)) {
        m_shell.send("test -d " + RemoteShell::quoted(beside.substr(m_root.size())));
        if (m_shell.receiveText().hasSucceeded)
            makeFolder(beside);
    }
    fillFolders({captureFolders.begin(), captureFolders.end()});
    return copyOf(place.path) + place.rest;
}

/// Copies what lies directly in the originals of these folders. Other paths, such as those in archives, are ignored.
void Mirror::fillFolders(const std::vector<std::string>& copies)
{
    std::vector<std::string> folders;
    for (const std::string& copy : copies) {
        std::error_code error;
        const std::string real = fs::canonical(copy, error);
        const bool isNew =
            !error && real.starts_with(m_root) && fs::is_directory(real, error) && m_filledFolders.insert(real).second;
        if (isNew)
            folders.push_back(real == m_root ? "/" : real.substr(m_root.size()));
    }
    m_progress.begin("Listing the remote files", 0);
    add(listRemoteFolders(m_shell, folders), false);
}

/// Makes the folders and links, and copies the files. Those that the user has named are copied whatever they hold.
void Mirror::add(const std::vector<RemoteEntry>& entries, bool isNamed)
{
    using Kind = RemoteEntry::Kind;
    std::vector<RemoteEntry> files;
    std::set<std::string> seen;
    for (const RemoteEntry& entry : entries) {
        const std::string copy = copyOf(entry.path);
        if (entry.kind == Kind::Folder) {
            makeFolder(copy);
        } else if (entry.kind == Kind::UnreadableFolder) {
            losses.push_back({copy, "this folder was left out: cannot read it: Permission denied"});
        } else if (entry.kind == Kind::Link) {
            makeFolder(fs::path(copy).parent_path());
            // A link to itself leads to nothing, as the original does.
            std::error_code error;
            fs::create_symlink(entry.target.empty() ? copy : copyOf(entry.target), copy, error);
            if (error && error != std::errc::file_exists)
                failToWrite(error);
        } else if (!m_wholeFiles.contains(entry.path) && seen.insert(entry.path).second) {
            files.push_back(entry);
        }
    }
    copyLargeFiles(isNamed ? std::vector(seen.begin(), seen.end()) : copySmallFilesAndHeads(files));
}

/// Returns the large files that are to be copied whole.
std::vector<std::string> Mirror::copySmallFilesAndHeads(const std::vector<RemoteEntry>& files)
{
    const auto isLarge = [](const RemoteEntry& file) { return file.kind == RemoteEntry::Kind::LargeFile; };
    m_progress.begin("Looking at the remote files", std::ssize(files));
    for (const RemoteEntry& file : files) {
        const std::string reader = isLarge(file) ? fmt::format("head -c {}", kRemoteHeadBytes) : "cat";
        m_shell.send(reader + " " + RemoteShell::quoted(file.path));
    }
    std::vector<std::string> wanted;
    Progress unseen(&m_progress);
    for (const RemoteEntry& file : files) {
        const std::string copy = copyOf(file.path);
        if (!receiveInto(copy, unseen)) {
            fs::remove(copy);
            if (isNamedLikeTrace(copy))
                losses.push_back({copy, "this file was left out: the host could not read it"});
        } else if (!isLarge(file)) {
            m_wholeFiles.insert(file.path);
        } else if (const Verdict verdict = verdictOnHead(copy, unseen); verdict == Verdict::CopyWhole) {
            wanted.push_back(file.path);
        } else if (verdict == Verdict::Drop) {
            fs::remove(copy);
        }
        m_progress.advance(1);
    }
    return wanted;
}

void Mirror::copyLargeFiles(const std::vector<std::string>& paths)
{
    constexpr std::int64_t kLargestBytes = std::int64_t{1} << 44;
    for (const std::string& path : paths)
        m_shell.send("wc -c <" + RemoteShell::quoted(path));
    std::int64_t totalBytes = 0;
    for (std::size_t count = 0; count < paths.size(); ++count) {
        const std::optional<std::int64_t> bytes = text::toInteger(text::trimmed(m_shell.receiveText().text));
        totalBytes += std::clamp<std::int64_t>(bytes.value_or(0), 0, kLargestBytes);
    }

    m_progress.beginBytes("Copying", totalBytes);
    for (const std::string& path : paths)
        m_shell.send("cat " + RemoteShell::quoted(path));
    for (const std::string& path : paths) {
        if (!receiveInto(copyOf(path), m_progress))
            throw FileError(fmt::format("the host could not read {} to its end", shownName(path)));
        m_wholeFiles.insert(path);
    }
}

/// Writes the next answer to a file, and says whether its command succeeded.
bool Mirror::receiveInto(const std::string& copy, Progress& bytesDone)
{
    makeFolder(fs::path(copy).parent_path());
    std::ofstream file(copy, std::ios::binary);
    const bool hasSucceeded = m_shell.receive([&](std::string_view part) {
        if (!file.write(part.data(), std::ssize(part)).flush())
            failToWrite({errno, std::generic_category()});
        bytesDone.advance(std::ssize(part));
    });
    file.close();
    if (!file)
        failToWrite({errno, std::generic_category()});
    return hasSucceeded;
}

void Mirror::makeFolder(const fs::path& folder) const
{
    if (std::error_code error; !fs::create_directories(folder, error) && error)
        failToWrite(error);
}

void Mirror::failToWrite(std::error_code error) const
{
    throw FileError(fmt::format("cannot write its copy in {}: {}; TMPDIR chooses another folder",
                                shownName(fs::path(m_root).parent_path().parent_path()), error.message()));
}

} // namespace opscope
