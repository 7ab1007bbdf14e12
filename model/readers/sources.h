#pragma once

#include "base/inputs.h"
#include "readers/detection.h"
#include "readers/folders/member_reader.h"
#include "readers/recordings.h"

#include <new>

namespace opscope {

/// One file of a recording.
struct Source {
    std::string path;
    /// It was listed in `--run_meta_path`, whose order is that of the steps.
    bool keepsItsPlace = false;
    /// It was found in a folder or an archive. The first such file also lists what had to be left out.
    bool isFromFolder = false;
    std::vector<Loss> losses;
    /// For notes: its name, with as many of its folders as tell it from the other files.
    std::string shortName;
    /// What its path calls its rank, if that tells it from the other files better than its name does.
    std::string rankName;
    Detected detected;
    /// 0 if unknown, as for a pipe. For a member of an archive, its unpacked size.
    std::int64_t storedBytes = 0;
    /// Stays open between detection and reading only if it cannot be opened twice.
    std::unique_ptr<InputFile> file;
    std::optional<Member> member;

    Content content() const { return detected.format->content; }
};

/// Opens folders and archives, tells each file's format, and puts the files in the order of reading. Throws `FileError`
/// for a file that is no profile or cannot be one recording with the others, and `SeveralRecordings`.
std::vector<Source> sourcesOf(const Inputs& inputs, Progress& progress);
/// The same for `bytes`, which must outlive the result, as if they were the one file `name`.
std::vector<Source> sourcesOf(std::string_view bytes, const std::string& name, Progress& progress);

/// For messages.
std::string shownName(const std::string& path);

/// Runs `work`, and puts `name` before the cause if it fails.
template <class Work>
auto withFileName(const std::string& name, Work work)
{
    try {
        return work();
    } catch (const FileError& error) {
        throw FileError(name + ": " + error.what());
    } catch (const std::bad_alloc&) {
        throw FileError(name + ": there is not enough memory to read it");
    }
}

} // namespace opscope
