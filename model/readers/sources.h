#pragma once

#include "base/inputs.h"
#include "readers/folders/inspection.h"
#include "readers/recordings.h"

#include <new>

namespace opscope {

/// Describes one file of a recording that is to be read.
struct Source {
    std::string path;
    /// Says whether the file was listed in `--run_meta_path`, whose order is that of the steps.
    bool keepsItsPlace = false;
    /// Says whether the file was found in a folder or an archive.
    bool isFromFolder = false;
    /// Lists what the search of a folder or an archive had to leave out. Only the first file that it found has these.
    std::vector<Loss> losses;
    /// Notes call the file by this name, which includes as many of its folders as tell it from the other files.
    std::string shortName;
    /// Holds the rank that the file's path names, if that tells it from the other files better than its name does.
    /// Otherwise it is empty.
    std::string rankName;
    Detected detected;
    /// Holds the file's size on disk, or the unpacked size of an archive's member. It is 0 if unknown, as for a pipe.
    std::int64_t storedBytes = 0;
    /// The file stays open between detection and reading only if it cannot be opened twice. Otherwise this is null.
    std::unique_ptr<InputFile> file;
    std::optional<Member> member;
    /// Lists the files of a `capture_traces` folder beside a trace. It is null if there is no such folder.
    std::shared_ptr<const std::vector<Found>> captureFiles;

    Content content() const { return detected.format->content; }
};

/// Opens folders and archives, tells each file's format, and puts the files in the order of reading. Throws `FileError`
/// for a file that is no profile or cannot be one recording with the others, and `SeveralRecordings`.
std::vector<Source> sourcesOf(const Inputs& inputs, Progress& progress);
/// Does what the other `sourcesOf` does, but takes `bytes` as the content of one file called `name`. The bytes must
/// outlive the result.
std::vector<Source> sourcesOf(std::string_view bytes, const std::string& name, Progress& progress);

/// Returns the file that decides what kind of recording `sources` are. They must be in the order of reading, in which a
/// whole recording comes after any parts but a checkpoint.
const Source& leadingSource(const std::vector<Source>& sources);

/// Returns a path as messages show it: printable, and with `-` spelled out as standard input.
std::string shownName(const std::string& path);

/// Runs `work` and returns its result. It puts `name` before the message of a `FileError`, and throws a
/// `MemoryError` with that name if memory runs out.
template <class Work>
auto withFileName(const std::string& name, Work work)
{
    try {
        return work();
    } catch (const FileError& error) {
        throw FileError(name + ": " + error.what());
    } catch (const std::bad_alloc&) {
        throw MemoryError(name + ": there is not enough memory to read it");
    }
}

} // namespace opscope
