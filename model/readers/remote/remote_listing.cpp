#include "readers/remote/remote_listing.h"

#include "base/text.h"
#include "base/unicode.h"
#include "base/units.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>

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

/// Returns the path as an operand that no command takes for an option. Commands run in the home folder.
std::string operandFor(std::string_view path)
{
    if (path == "~" || path.starts_with("~/"))
        return R"("$HOME")" + RemoteShell::quoted(path.substr(1));
    return RemoteShell::quoted(path.starts_with('/') ? std::string(path) : fmt::format("./{}", path));
}

/// The shell's `real PATH` sets `$real` to the path without links. The dot protects a line break at its end. `linked
/// PATH` prints a link and what it leads to, and `whole PATH` a file and its logs. Each entry is a letter for its kind,
/// a path and a null character.
constexpr std::string_view kFunctions = R"sh(
    real() { real=$(readlink -f "$1" && printf .) && real=${real%??}; }
    whole() { for file in "$1" "$1-wal" "$1-journal"; do [ ! -f "$file" ] || printf 'L%s\0' "$file"; done; }
    linked() {
        printf 'K%s\0' "$1"
        [ -e "$1" ] && real "$1" || return 0
        printf 'T%s\0' "$real"
        if [ -d "$real" ]; then printf 'F%s\0' "$real"; else whole "$real"; fi
    }
)sh";

void addEntries(const std::string& answer, std::vector<RemoteEntry>& entries)
{
    using Kind = RemoteEntry::Kind;
    static const std::map<char, Kind> kKinds{{'S', Kind::SmallFile},
                                             {'L', Kind::LargeFile},
                                             {'F', Kind::Folder},
                                             {'U', Kind::UnreadableFolder},
                                             {'K', Kind::Link}};
    constexpr std::size_t kMostEntries = 100'000;
    for (const std::string& part : partsOf(answer)) {
        const std::string path = checkedPath(part.substr(part.empty() ? 0 : 1));
        if (const auto kind = kKinds.find(part.front()); kind != kKinds.end())
            entries.push_back({path, kind->second});
        else if (!entries.empty())
            entries.back().target = path;
    }
    if (entries.size() > kMostEntries) {
        throw FileError(fmt::format("one level below it has more than {} files; name the folder of the recording",
                                    units::grouped(kMostEntries)));
    }
}

} // namespace

RemotePlace findRemote(RemoteShell& shell, const std::string& path)
{
    // The script answers with the kind of what it finds, its folder, its name, and the rest of a path into an archive.
    const std::vector<std::string> answer = partsOf(shell.outputOf(fmt::format(
        R"sh(folder={}; name=; rest=
        while [ ! -d "$folder" ] && [ "$folder" != "${{folder%/*}}" ]; do
            rest=${{name:+/$name}}$rest; name=${{folder##*/}}; folder=${{folder%/*}}
        done
        cd -P "${{folder:-/}}" || exit
        if [ -z "$name" ]; then kind=folder; elif [ -f "./$name" ]; then kind=file; else exit; fi
        [ -r "./$name" ] || kind=unreadable
        printf '%s\0' "$kind" "$PWD" "$name" "$rest")sh",
        operandFor(path))));
    if (answer.size() != 4)
        throw FileError("there is no such file or folder on that host, or it is out of your reach");
    if (answer[0] == "unreadable")
        throw FileError("cannot read it: Permission denied");
    if (answer[0] == "folder")
        return {.path = checkedPath(answer[1]), .isFolder = true};
    return {.path = checkedPath(fs::path(answer[1]) / answer[2]),
            .rest = answer[3].empty() ? "" : checkedPath(answer[3])};
}

std::vector<RemoteEntry> listRemoteFolders(RemoteShell& shell, const std::vector<std::string>& folders)
{
    for (const std::string& folder : folders) {
        shell.send(fmt::format(R"sh({0} folder={1}
            [ -r "$folder" ] && [ -x "$folder" ] || {{ printf 'U%s\0' "$folder"; exit; }}
            find -H "$folder" -mindepth 1 -maxdepth 1 -type f -size +{2}c -exec printf 'L%s\0' {{}} + &&
            find -H "$folder" -mindepth 1 -maxdepth 1 -type f ! -size +{2}c -exec printf 'S%s\0' {{}} + || exit
            for entry in "${{folder%/}}"/*; do
                if [ -L "$entry" ]; then linked "$entry"; elif [ -d "$entry" ]; then printf 'F%s\0' "$entry"; fi
            done)sh",
                               kFunctions, RemoteShell::quoted(folder), kRemoteHeadBytes));
    }
    std::vector<RemoteEntry> entries;
    for (const std::string& folder : folders) {
        const RemoteShell::Answer answer = shell.receiveText();
        if (!answer.hasSucceeded)
            throw FileError("the host could not list " + unicode::printable(folder));
        addEntries(answer.text, entries);
    }
    return entries;
}

std::vector<RemoteEntry> listRemoteFile(RemoteShell& shell, const std::string& file)
{
    std::vector<RemoteEntry> entries;
    addEntries(shell.outputOf(fmt::format(R"sh({} named={}
        case $named in *.index) set -- "$named" "${{named%.index}}".data-* ;; *) set -- "$named" ;; esac
        for entry do if [ -L "$entry" ]; then linked "$entry"; else whole "$entry"; fi; done)sh",
                                          kFunctions, RemoteShell::quoted(file))),
               entries);
    return entries;
}

} // namespace opscope
