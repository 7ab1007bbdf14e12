#include "readers/remote/remote_listing.h"

#include "base/text.h"
#include "base/unicode.h"
#include "base/units.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

namespace opscope {
namespace {

namespace fs = std::filesystem;

/// Splits an answer whose parts each end with a null character, which no name can hold.
std::vector<std::string> partsOf(const std::string& answer)
{
    std::vector<std::string> parts;
    for (const std::string_view part : text::split(answer, std::string_view("\0", 1)))
        parts.emplace_back(part);
    parts.pop_back();
    return parts;
}

/// Returns a path that the host has given. Its copy must not come to lie outside the folder of the copies.
std::string checkedPath(const std::string& path)
{
    const fs::path normal = fs::path(path).lexically_normal();
    if (!normal.is_absolute() || std::ranges::find(normal, "..") != normal.end())
        throw FileError("the host answered with something that is no path: " + unicode::printable(path));
    return normal;
}

bool isInside(const std::string& path, const std::string& folder)
{
    return path == folder || path.starts_with(folder.ends_with('/') ? folder : folder + "/");
}

/// Sets `$real` to the absolute path of the folder `$folder`, without links. The dot protects a final line break.
constexpr std::string_view kResolveFolder = R"(real=$(cd -P "$folder" && printf '%s.' "$PWD") && real=${real%.})";

/// Returns the path as an operand that no command takes for an option. Commands run in the home folder.
std::string operandFor(std::string_view path)
{
    if (path == "~" || path.starts_with("~/"))
        return R"("$HOME")" + RemoteShell::quoted(path.substr(1));
    return RemoteShell::quoted(path.starts_with('/') ? std::string(path) : fmt::format("./{}", path));
}

/// Returns the paths that `find` gives below a folder for `test`, as deep as a search on this machine goes.
std::vector<std::string> findBelow(RemoteShell& shell, const std::string& folder, std::string_view test)
{
    constexpr int kMostLevels = 8;
    std::vector<std::string> paths =
        partsOf(shell.outputOf(fmt::format(R"(cd {} && find . -maxdepth {} -type d -name '.?*' -prune -o {} -print0)",
                                           RemoteShell::quoted(folder), kMostLevels, test)));
    for (std::string& path : paths) {
        path = checkedPath(folder + "/" + path);
        if (!isInside(path, folder))
            throw FileError("the host listed a file outside the folder: " + unicode::printable(path));
    }
    return paths;
}

void addFilesBelow(RemoteShell& shell, const std::string& folder, std::vector<RemoteFile>& files)
{
    for (const bool isLarge : {false, true}) {
        const std::string test = fmt::format("-type f {} -size +{}c", isLarge ? "" : "!", kRemoteHeadBytes);
        for (std::string& path : findBelow(shell, folder, test))
            files.push_back({std::move(path), isLarge});
    }
}

/// Adds what the links below a folder lead to. As on this machine, a link such as `latest` gives way to what it stands
/// for, and a link to a folder above is not followed.
void addLinkedFiles(RemoteShell& shell, const std::string& folder, std::vector<RemoteFile>& files)
{
    std::vector<std::string> visited{partsOf(shell.outputOf(fmt::format(R"(folder={}; {}; printf '%s\0' "$real")",
                                                                        RemoteShell::quoted(folder), kResolveFolder)))
                                         .at(0)};
    std::vector<std::string> links = findBelow(shell, folder, "-type l ! -name '.*'");
    std::ranges::sort(links, text::naturalLess);
    for (const std::string& link : links)
        shell.send(fmt::format(R"(readlink -f {0} && test -d {0})", RemoteShell::quoted(link)));

    std::vector<std::string> linkedFolders;
    for (const std::string& link : links) {
        std::string target;
        const bool isFolder = shell.receive([&](std::string_view part) { target += part; });
        if (target.empty())
            continue;
        target.pop_back();
        const auto isRepeated = [&](const std::string& seen) { return isInside(target, seen); };
        if (std::ranges::any_of(visited, isRepeated) || isInside(visited.front(), target))
            continue;
        visited.push_back(target);
        if (isFolder)
            linkedFolders.push_back(link);
        else
            files.push_back({link, true});
    }
    for (const std::string& linked : linkedFolders)
        addFilesBelow(shell, linked, files);
}

/// Adds what a reader looks for beside a file: a database's log, and the captures of CUDA graphs.
void addFilesBeside(RemoteShell& shell, const std::string& file, std::vector<RemoteFile>& files)
{
    for (const std::string& log : {file + "-wal", file + "-journal"}) {
        if (!shell.outputOf(fmt::format("test -f {} && echo found", RemoteShell::quoted(log))).empty())
            files.push_back({.path = log, .isLarge = true, .isNamed = true});
    }
    addFilesBelow(shell, fs::path(file).replace_filename("capture_traces"), files);
}

} // namespace

RemoteListing listRemote(RemoteShell& shell, const std::string& path)
{
    // The script answers with the kind of what it finds, its folder, its name, and the rest of a path into an archive.
    const std::vector<std::string> answer = partsOf(shell.outputOf(fmt::format(
        R"(folder={}; name=; rest=
        while [ ! -d "$folder" ] && [ "$folder" != "${{folder%/*}}" ]; do
            rest=${{name:+/$name}}$rest; name=${{folder##*/}}; folder=${{folder%/*}}
        done
        folder=${{folder:-/}}; {} || exit
        if [ -z "$name" ]; then kind=folder; elif [ -f "$real/$name" ]; then kind=file; else exit; fi
        [ -r "$real/$name" ] || kind=unreadable
        printf '%s\0' "$kind" "$real" "$name" "$rest")",
        operandFor(path), kResolveFolder)));
    if (answer.size() != 4)
        throw FileError("there is no such file or folder on that host, or it is out of your reach");
    const std::string& kind = answer[0];
    if (kind == "unreadable")
        throw FileError("cannot read it: Permission denied");

    RemoteListing listing{.isFolder = kind == "folder"};
    if (listing.isFolder) {
        listing.path = checkedPath(answer[1]);
        addFilesBelow(shell, listing.path, listing.files);
        addLinkedFiles(shell, listing.path, listing.files);
    } else {
        const std::string file = checkedPath(fs::path(answer[1]) / answer[2]);
        listing.path = checkedPath(file + answer[3]);
        listing.files.push_back({.path = file, .isLarge = true, .isNamed = true});
        addFilesBeside(shell, file, listing.files);
    }

    constexpr std::size_t kMostFiles = 20'000;
    if (listing.files.size() > kMostFiles) {
        throw FileError(fmt::format("it has more than {} files below it; name the folder of the recording",
                                    units::grouped(kMostFiles)));
    }
    return listing;
}

} // namespace opscope
