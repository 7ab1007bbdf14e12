#include "readers/remote/local_copies.h"

#include "base/remote_path.h"
#include "base/text.h"
#include "readers/bytes/archive.h"
#include "readers/database/database.h"
#include "readers/folders/archive_walk.h"
#include "readers/folders/file_names.h"
#include "readers/remote/remote_listing.h"
#include "readers/sources.h"

#include <fmt/format.h>
#include <unistd.h>

#include <fstream>
#include <map>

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

/// Copies files from one host.
class Copier {
public:
    Copier(const std::string& host, std::string folder, Progress& progress)
        : m_host(host), m_folder(std::move(folder)), m_progress(progress), m_shell(host, progress)
    {
    }

    /// Returns the path of the copy.
    std::string copy(const std::string& path)
    {
        m_progress.begin("Listing the remote files", 0);
        const RemoteListing listing = listRemote(m_shell, path);
        if (listing.isFolder)
            makeFolder(copyOf(listing.path));
        copyLargeFiles(copySmallFilesAndHeads(listing.files));
        return copyOf(listing.path);
    }

private:
    std::string copyOf(const std::string& path) const { return m_folder + "/" + RemotePath{m_host, path}.name(); }

    /// Returns the large files that are to be copied whole.
    std::vector<std::string> copySmallFilesAndHeads(const std::vector<RemoteFile>& files)
    {
        m_progress.begin("Looking at the remote files", std::ssize(files));
        for (const RemoteFile& file : files) {
            const std::string reader = file.isLarge ? fmt::format("head -c {}", kRemoteHeadBytes) : "cat";
            if (!file.isNamed)
                m_shell.send(fmt::format("{} {}", reader, RemoteShell::quoted(file.path)));
        }
        std::vector<std::string> wanted;
        Progress unseen(&m_progress);
        for (const RemoteFile& file : files) {
            const std::string copy = copyOf(file.path);
            Verdict verdict = file.isNamed ? Verdict::CopyWhole : Verdict::KeepHead;
            if (!file.isNamed && !receiveInto(copy, unseen)) {
                // A file that cannot be read is passed over, as on this machine. An empty one in its place gets a note
                // if it is named like a trace.
                fs::resize_file(copy, 0);
            } else if (!file.isNamed && file.isLarge) {
                verdict = verdictOnHead(copy, unseen);
            }
            if (verdict == Verdict::CopyWhole)
                wanted.push_back(file.path);
            else if (verdict == Verdict::Drop)
                fs::remove(copy);
            m_progress.advance(1);
        }
        return wanted;
    }

    void copyLargeFiles(const std::vector<std::string>& paths)
    {
        for (const std::string& path : paths)
            m_shell.send("wc -c <" + RemoteShell::quoted(path));
        std::int64_t totalBytes = 0;
        for (std::size_t count = 0; count < paths.size(); ++count) {
            std::string answer;
            m_shell.receive([&](std::string_view part) { answer += part; });
            constexpr std::int64_t kMostBytes = std::int64_t{1} << 47;
            totalBytes += std::clamp<std::int64_t>(text::toInteger(text::trimmed(answer)).value_or(0), 0, kMostBytes);
        }

        m_progress.beginBytes("Copying", totalBytes);
        for (const std::string& path : paths)
            m_shell.send("cat " + RemoteShell::quoted(path));
        for (const std::string& path : paths) {
            if (!receiveInto(copyOf(path), m_progress))
                throw FileError(fmt::format("the host could not read {} to its end", shownName(path)));
        }
    }

    /// Writes the next answer to a file, and says whether its command succeeded.
    bool receiveInto(const std::string& copy, Progress& bytesDone)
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

    void makeFolder(const fs::path& folder) const
    {
        if (std::error_code error; !fs::create_directories(folder, error) && error)
            failToWrite(error);
    }

    [[noreturn]] void failToWrite(std::error_code error) const
    {
        throw FileError(fmt::format("cannot write its copy in {}: {}; TMPDIR chooses another folder",
                                    shownName(fs::path(m_folder).parent_path()), error.message()));
    }

    std::string m_host;
    std::string m_folder;
    Progress& m_progress;
    RemoteShell m_shell;
};

} // namespace

LocalCopies::TemporaryFolder::~TemporaryFolder()
{
    if (std::error_code ignored; !path.empty())
        fs::remove_all(path, ignored);
}

const std::string& LocalCopies::TemporaryFolder::made()
{
    if (!path.empty())
        return path;
    std::error_code error;
    const fs::path around = fs::absolute(fs::temp_directory_path(error), error);
    std::string pattern = around / fmt::format("{}XXXXXX", kRemoteCopiesPrefix);
    if (error || ::mkdtemp(pattern.data()) == nullptr)
        throw FileError("cannot make a temporary folder for its copy; TMPDIR says where to make one");
    return path = pattern;
}

LocalCopies::LocalCopies(Inputs inputs, Progress& progress) : m_inputs(std::move(inputs))
{
    // Each host is connected to once, since a login may take a password or a second factor.
    std::map<std::string, Copier> copiers;
    for (auto* paths : {&m_inputs.orderedRunMetadata, &m_inputs.paths}) {
        for (std::string& path : *paths) {
            const std::optional<RemotePath> remote = remotePathOf(path);
            if (!remote)
                continue;
            path = withFileName(shownName(path), [&] {
                Copier& copier =
                    copiers.try_emplace(remote->host, remote->host, m_folder.made(), progress).first->second;
                return copier.copy(remote->path);
            });
        }
    }
}

} // namespace opscope
