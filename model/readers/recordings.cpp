#include "readers/recordings.h"

#include "base/remote_path.h"
#include "base/text.h"
#include "base/unicode.h"
#include "readers/folders/captures.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

namespace opscope {
namespace {

namespace fs = std::filesystem;

void append(Paths& files, const Paths& more)
{
    files.insert(files.end(), more.begin(), more.end());
}

/// Goes down from one folder, a level at a time, and stops on each branch where it finds a recording.
class Search {
public:
    Search(const std::string& folder, FolderTree& tree, SearchDepth depth)
        : m_folder(folder), m_tree(tree), m_depth(depth)
    {
        searchBelow({folder});
        // An archive beside a recording is most often a copy of it, and is slow to search.
        while (m_captures.empty() && !m_archives.empty())
            searchBelow(openedArchives());
        m_captures = joinedAcrossFolders(std::move(m_captures));
        if (m_captures.empty() && !m_untimed.empty())
            m_captures.push_back({m_untimed});
    }

    /// Says whether traces that seem to stand alone might name their ranks after their events, where a search of each
    /// file's head does not look.
    bool mayMissRanks() const
    {
        const auto isUnranked = [](const Capture& each) { return each.format != nullptr && !each.job.rank; };
        return m_captures.size() > 1 && std::ranges::any_of(m_captures, isUnranked);
    }

    std::vector<Recording> recordings() const
    {
        if (m_captures.empty())
            throw FileError(whyNothingWasFound());
        std::vector<Recording> found;
        for (const Capture& capture : m_captures) {
            Recording recording{fs::path(capture.files.front()).lexically_relative(m_folder), capture.files};
            if (capture.files.size() > 1)
                recording.title += fmt::format(" and {} more", capture.files.size() - 1);
            recording.losses = m_losses;
            found.push_back(std::move(recording));
        }
        return found;
    }

private:
    void searchBelow(Paths level)
    {
        // TensorBoard's deepest layout is <log>/<run>/train/plugins/profile/<time>.
        constexpr int kMostLevelsOnDisk = 6;
        for (int depth = 0; !level.empty(); ++depth) {
            // A link such as `latest` gives way to the folder that it stands for.
            std::stable_partition(level.begin(), level.end(), [](const std::string& path) { return !isLink(path); });
            Paths unvisited;
            for (const std::string& path : level) {
                if (isFirstVisit(path))
                    unvisited.push_back(path);
            }
            if (m_tree.beforeLevel)
                m_tree.beforeLevel(unvisited);
            Paths below;
            for (const std::string& path : unvisited) {
                Listing folder = m_tree.list(path, m_depth);
                const Paths subfolders = searchIn(folder);
                if (depth < kMostLevelsOnDisk || folder.isInArchive)
                    append(below, subfolders);
            }
            level = std::move(below);
        }
    }

    static bool isLink(const std::string& path)
    {
        std::error_code ignored;
        return fs::is_symlink(path, ignored);
    }

    bool isFirstVisit(const std::string& path)
    {
        std::error_code isNotOnDisk;
        const fs::path real = fs::canonical(path, isNotOnDisk);
        if (isNotOnDisk)
            return true;
        // A link to a folder above would lead out to other people's recordings.
        if (path == m_folder) {
            for (fs::path above = real; above.has_relative_path(); above = above.parent_path())
                m_visited.insert(above.parent_path());
        }
        return m_visited.insert(real).second;
    }

    void dropRepeatedFiles(Listing& folder)
    {
        std::set<std::string> repeats;
        for (const bool wantsLinks : {false, true}) {
            for (const Found& found : folder.files) {
                if (found.detected.format != nullptr && isLink(found.path) == wantsLinks && !isFirstVisit(found.path))
                    repeats.insert(found.path);
            }
        }
        std::erase_if(folder.files, [&](const Found& found) { return repeats.contains(found.path); });
    }

    /// Collects the captures, archives and losses of one folder. Returns the subfolders that are to be searched too.
    Paths searchIn(Listing& folder)
    {
        if (!folder.isInArchive)
            dropRepeatedFiles(folder);
        const std::vector<Capture> here = capturesIn(folder);
        m_captures.insert(m_captures.end(), here.begin(), here.end());
        append(m_archives, folder.archives);
        m_losses.insert(m_losses.end(), folder.losses.begin(), folder.losses.end());
        for (const Found& found : folder.files) {
            if (!found.fault.empty())
                m_losses.push_back({found.path, "this file was left out: " + found.fault});
            else if (!found.detected.foreign.empty() && (!m_foreign || found.detected.isForeignProfile))
                m_foreign = {found.path, found.detected.foreign};
        }
        if (m_untimed.empty() && (folder.path == m_folder || folder.isInArchive) && !graphsOf(folder).empty()) {
            m_untimed = graphsOf(folder);
            append(m_untimed, filesOf(folder, Content::OpLog));
        }

        // TensorBoard keeps profiles in a folder beside event files that may hold only a graph.
        if (!here.empty())
            std::erase_if(folder.subfolders, [](const std::string& path) { return !path.ends_with("/plugins"); });
        return folder.subfolders;
    }

    Paths openedArchives()
    {
        Paths opened;
        for (const std::string& path : std::exchange(m_archives, {})) {
            try {
                m_tree.addArchiveAt(path);
                opened.push_back(path);
            } catch (const FileError& error) {
                m_losses.push_back({path, fmt::format("this file was left out: {}", error.what())});
            }
        }
        return opened;
    }

    std::string whyNothingWasFound() const
    {
        std::error_code ignored;
        std::string cause = fmt::format("the {} holds no profile that opscope recognises",
                                        fs::is_directory(m_folder, ignored) ? "folder" : "archive");
        if (const std::optional<Loss> loss = m_losses.empty() ? m_foreign : m_losses.front()) {
            const std::string name = loss->path == m_folder ? "" : fmt::format("{}: ", text::baseName(loss->path));
            cause += fmt::format("; {}{}", unicode::printable(name), loss->what);
        }
        return cause;
    }

    const std::string& m_folder;
    FolderTree& m_tree;
    SearchDepth m_depth;
    std::set<fs::path> m_visited;
    std::vector<Capture> m_captures;
    /// Lists the archives that have been found but not searched yet.
    Paths m_archives;
    Paths m_untimed;
    std::vector<Loss> m_losses;
    /// Describes a file that the user may have taken for a profile, if the search has met one.
    std::optional<Loss> m_foreign;
};

std::string listOf(const std::string& folder, const std::vector<Recording>& recordings)
{
    std::error_code ignored;
    std::string message =
        unicode::printable(fmt::format("{}: the {} holds {} recordings; name the files of one:", originalOf(folder),
                                       fs::is_directory(folder, ignored) ? "folder" : "archive", recordings.size()));
    for (const Recording& recording : recordings) {
        message += "\n ";
        constexpr std::size_t kMostNamed = 16;
        for (const std::string& file : std::span(recording.files).first(std::min(recording.files.size(), kMostNamed)))
            message += " " + unicode::printable(originalOf(file));
        if (recording.files.size() > kMostNamed)
            message += fmt::format(" and {} more", recording.files.size() - kMostNamed);
    }
    return message;
}

} // namespace

SeveralRecordings::SeveralRecordings(const std::string& folder, std::vector<Recording> found)
    : FileError(listOf(folder, found)), recordings(std::move(found))
{
    // The copies of remote files are gone by the time that the user chooses.
    for (Recording& recording : recordings)
        std::ranges::transform(recording.files, recording.files.begin(), originalOf);
}

std::vector<Recording> findRecordings(const std::string& folder, FolderTree& tree)
{
    const Search quick(folder, tree, SearchDepth::Head);
    return quick.mayMissRanks() ? Search(folder, tree, SearchDepth::WholeFile).recordings() : quick.recordings();
}

std::vector<std::string> findCompanions(const std::string& file, Progress& progress)
{
    const Found found = inspect(file, SearchDepth::Head, progress);
    const FileFormat* format = found.detected.format;
    if (format == nullptr || !isPart(format->content) || found.holds(Content::EventFile))
        return {};
    const Listing folder = FolderTree(progress).list(fs::absolute(file).parent_path(), SearchDepth::Head);
    Paths companions;
    if (!isGraph(format->content))
        append(companions, graphsOf(folder));
    for (const Content content : {Content::RunMetadata, Content::OpLog}) {
        if (!found.holds(content))
            append(companions, filesOf(folder, content));
    }
    return companions;
}

bool areAdditions(const std::vector<std::string>& files, Progress& progress)
{
    return std::all_of(files.begin(), files.end(), [&](const std::string& file) {
        const Found found = inspect(file, SearchDepth::Head, progress);
        return found.holds(Content::RunMetadata) || found.holds(Content::OpLog) || found.holds(Content::Variables);
    });
}

} // namespace opscope
