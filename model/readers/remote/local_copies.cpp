#include "readers/remote/local_copies.h"

#include "base/remote_path.h"
#include "readers/remote/mirror.h"

#include <unistd.h>

#include <map>

namespace opscope {

LocalCopies::TemporaryFolder::~TemporaryFolder()
{
    if (std::error_code ignored; !path.empty())
        std::filesystem::remove_all(path, ignored);
}

const std::string& LocalCopies::TemporaryFolder::made()
{
    if (!path.empty())
        return path;
    std::error_code error;
    const std::filesystem::path around = std::filesystem::canonical(std::filesystem::temp_directory_path(error), error);
    std::string pattern = around / (remoteCopiesPrefix() + "XXXXXX");
    if (error || ::mkdtemp(pattern.data()) == nullptr)
        throw FileError("cannot make a temporary folder for its copy; TMPDIR says where to make one");
    return path = pattern;
}

LocalCopies::LocalCopies(Inputs inputs, Progress& progress) : m_inputs(std::move(inputs))
{
    // Each host is connected to once, since a login may take a password or a second factor.
    std::map<std::string, Mirror> mirrors;
    for (auto* paths : {&m_inputs.orderedRunMetadata, &m_inputs.paths}) {
        for (std::string& path : *paths) {
            const std::optional<RemotePath> remote = remotePathOf(path);
            if (!remote)
                continue;
            path = withFileName(shownName(path), [&] {
                const auto entry = mirrors.try_emplace(remote->host, remote->host, m_folder.made(), progress).first;
                return entry->second.copy(remote->path);
            });
        }
    }
    for (const auto& [host, mirror] : mirrors)
        m_losses.insert(m_losses.end(), mirror.losses.begin(), mirror.losses.end());
}

std::vector<Source> LocalCopies::sources(Progress& progress) const
{
    progress.begin("Looking at the files", 0);
    std::vector<Source> found = sourcesOf(m_inputs, progress);
    found.front().losses.insert(found.front().losses.end(), m_losses.begin(), m_losses.end());
    return found;
}

} // namespace opscope
