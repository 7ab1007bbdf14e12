#include "readers/folders/archive_walk.h"

#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <climits>

namespace opscope {
namespace {

class CurrentFile : public ByteSource {
public:
    explicit CurrentFile(Archive& archive) : m_archive(archive) {}

    std::size_t read(char* into, std::size_t capacity) override { return m_archive.read(into, capacity); }

private:
    Archive& m_archive;
};

/// Returns the path at which unpacking would put a file. It is empty for a file that macOS has added, or that no file
/// system could name.
std::string unpackedPath(std::string name)
{
    if (name.size() > PATH_MAX)
        return {};
    std::ranges::replace(name, '\\', '/');
    std::string path;
    for (const std::string_view part : text::split(name, "/")) {
        if (part == "__MACOSX" || part.starts_with("._"))
            return {};
        if (!part.empty() && part != "." && part != "..")
            path.append("/").append(part);
    }
    return path;
}

} // namespace

bool mayHoldProfiles(std::string_view archivePath)
{
    const auto endsWith = [&](std::string_view suffix) { return archivePath.ends_with(suffix); };
    const auto suffixes = {".pt", ".pth", ".bin", ".ckpt", ".npz", ".whl", ".jar", ".keras", ".nemo"};
    return std::ranges::none_of(suffixes, endsWith);
}

ArchiveWalk::ArchiveWalk(std::unique_ptr<InputFile> archive, const std::string& path, Progress& progress)
    : m_progress(progress)
{
    enter(std::move(archive), path);
}

void ArchiveWalk::enter(std::unique_ptr<InputFile> archive, const std::string& path)
{
    auto reader = std::make_unique<Archive>(archive->stream());
    m_levels.push_back({path, std::move(archive), std::move(reader)});
}

void ArchiveWalk::leave()
{
    const Level& level = m_levels.back();
    // A compression's checksum comes after the archive's last file.
    level.file->stream().skipToEnd();
    Finished finished{level.path};
    if (const std::string& damage = level.archive->damage(); !damage.empty()) {
        finished.faults.push_back(
            fmt::format("the archive is damaged or cut short ({}); what follows is lost", damage));
    }
    for (const Note& note : level.file->notes().all())
        finished.faults.push_back(note.what);
    m_finished.push_back(std::move(finished));
    m_levels.pop_back();
}

bool ArchiveWalk::next()
{
    m_file.reset();
    while (!m_levels.empty()) {
        m_progress.check();
        const Level& level = m_levels.back();
        const std::optional<std::string> name = level.archive->next();
        if (!name) {
            leave();
            continue;
        }
        const std::string below = unpackedPath(*name);
        if (below.empty())
            continue;

        m_path = level.path + below;
        auto file = std::make_unique<InputFile>(std::make_unique<CurrentFile>(*level.archive), *level.file, m_progress);
        if (startsWithArchive(file->stream()) && mayHoldProfiles(m_path)) {
            enter(std::move(file), m_path);
            continue;
        }
        m_file = std::move(file);
        ++m_ordinal;
        return true;
    }
    return false;
}

} // namespace opscope
