#include "readers/folders/folder_tree.h"

#include "base/archive_path.h"
#include "base/text.h"
#include "readers/folders/archive_walk.h"
#include "readers/folders/file_names.h"
#include "readers/foreign_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

namespace opscope {
namespace {

namespace fs = std::filesystem;

std::string parentOf(const std::string& path)
{
    return path.substr(0, path.rfind('/'));
}

bool isHidden(const std::string& path)
{
    const std::string_view name = text::afterLast(path, "/");
    return name.starts_with('.') || name == "__MACOSX";
}

/// Inspects the walk's current file. A profile is read to its end, where a checksum may show it to be damaged.
Found inspectMember(ArchiveWalk& walk, const std::shared_ptr<const OuterArchive>& archive)
{
    // Inspecting text puts a decoder before the stream, which then counts other bytes.
    InputStream& unpacked = walk.file().stream();
    Found found = inspect(walk.path(), walk.file(), SearchDepth::WholeFile);
    if (found.detected.format != nullptr)
        unpacked.skipToEnd();
    Member member{archive, walk.ordinal(), unpacked.offset(), walk.file().notes()};
    if (const std::string& damage = walk.damageOfFile(); !damage.empty()) {
        const std::string fault = fmt::format("the archive does not give this file whole ({})", damage);
        member.notes.add(fault);
        if (found.detected.format == nullptr && isNamedLikeTrace(found.path))
            found.fault = fault;
    }
    if (found.detected.foreign == kWriteAheadLog)
        found.fault = kWriteAheadLog;
    found.member = std::move(member);
    return found;
}

} // namespace

Listing& FolderTree::folderInArchive(const std::string& path, const std::string& archivePath)
{
    std::string newChild;
    for (std::string folder = path;; folder = parentOf(folder)) {
        const auto [entry, isNew] = m_foldersInArchives.try_emplace(folder, Listing{folder, true});
        if (!newChild.empty() && !isHidden(newChild))
            entry->second.subfolders.push_back(newChild);
        if (!isNew || folder == archivePath)
            return m_foldersInArchives[path];
        newChild = folder;
    }
}

void FolderTree::addArchive(const std::string& path, std::unique_ptr<InputFile> archive)
{
    const auto outer =
        std::make_shared<const OuterArchive>(OuterArchive{path, archive->canReopen() ? nullptr : archive->keepBytes()});
    ArchiveWalk walk(std::move(archive), path, m_progress);
    std::map<std::string, Found> members;
    while (walk.next()) {
        // As in unpacking, a later file replaces one of the same name.
        members.insert_or_assign(walk.path(), inspectMember(walk, outer));
    }

    folderInArchive(path, path);
    for (const auto& [memberPath, found] : members)
        folderInArchive(parentOf(memberPath), path).files.push_back(found);
    for (const ArchiveWalk::Finished& finished : walk.finished()) {
        for (const std::string& fault : finished.faults)
            folderInArchive(finished.path, path).losses.push_back({finished.path, fault});
        if (finished.path == path)
            continue;
        Listing& around = folderInArchive(parentOf(finished.path), path);
        if (std::erase(around.subfolders, finished.path) > 0)
            around.archives.push_back(finished.path);
    }
    m_members.merge(members);
}

void FolderTree::addArchiveAt(const std::string& path)
{
    const std::string onDisk = fileOnDisk(path);
    if (std::error_code ignored; m_foldersInArchives.contains(onDisk) || !fs::is_regular_file(onDisk, ignored))
        return;
    auto file = std::make_unique<InputFile>(onDisk, m_progress);
    if (startsWithArchive(file->stream()))
        addArchive(onDisk, std::move(file));
}

bool FolderTree::isFolder(const std::string& path) const
{
    std::error_code ignored;
    return m_foldersInArchives.contains(path) || fs::is_directory(path, ignored);
}

const Found* FolderTree::member(const std::string& path) const
{
    const auto found = m_members.find(path);
    return found == m_members.end() ? nullptr : &found->second;
}

Listing FolderTree::listOnDisk(const std::string& path, SearchDepth depth) const
{
    Listing listing{path};
    std::error_code error;
    for (fs::directory_iterator entry(path, error), end; !error && entry != end; entry.increment(error)) {
        m_progress.check();
        if (std::error_code ignored; entry->is_directory(ignored)) {
            if (!isHidden(entry->path()))
                listing.subfolders.push_back(entry->path());
        } else if (!entry->path().filename().string().starts_with("._")) {
            Found found = inspect(entry->path(), depth, m_progress);
            if (!found.isArchive)
                listing.files.push_back(std::move(found));
            else if (mayHoldProfiles(found.path))
                listing.archives.push_back(found.path);
        }
    }
    if (error)
        listing.losses.push_back({path, "this folder was left out: cannot read it: " + error.message()});
    return listing;
}

Listing FolderTree::list(const std::string& path, SearchDepth depth) const
{
    const auto inArchive = m_foldersInArchives.find(path);
    Listing listing = inArchive != m_foldersInArchives.end() ? inArchive->second : listOnDisk(path, depth);
    std::ranges::sort(listing.subfolders, text::naturalLess);
    std::ranges::sort(listing.archives, text::naturalLess);
    std::ranges::sort(listing.files, text::naturalLess, &Found::path);
    return listing;
}

} // namespace opscope
