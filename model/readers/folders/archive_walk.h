#pragma once

#include "readers/bytes/archive.h"
#include "readers/bytes/input_file.h"

namespace opscope {

/// Goes through the files of an archive and of the archives in it, always in the same order. It takes an archive for a
/// folder of the same name, so a file's path reads `job.zip/logs/rank0.json`. Its member functions throw
/// `ExpansionError`.
class ArchiveWalk {
public:
    ArchiveWalk(std::unique_ptr<InputFile> archive, const std::string& path, Progress& progress);

    /// Goes on to the next file. Returns false if there is none.
    bool next();
    /// Returns how many files the walk has come to, including the current one.
    std::size_t ordinal() const { return m_ordinal; }
    const std::string& path() const { return m_path; }
    InputFile& file() { return *m_file; }
    /// Returns what the archive has so far shown to be wrong with the current file. It is empty if nothing is.
    const std::string& damageOfFile() const { return m_levels.back().archive->damageOfFile(); }

    struct Finished {
        std::string path;
        std::vector<std::string> faults;
    };
    /// Returns the archives that the walk has come to the end of, each with its faults.
    const std::vector<Finished>& finished() const { return m_finished; }

private:
    struct Level {
        std::string path;
        std::unique_ptr<InputFile> file;
        std::unique_ptr<Archive> archive;
    };

    void enter(std::unique_ptr<InputFile> archive, const std::string& path);
    void leave();

    Progress& m_progress;
    std::vector<Level> m_levels;
    std::vector<Finished> m_finished;
    std::size_t m_ordinal = 0;
    std::string m_path;
    std::unique_ptr<InputFile> m_file;
};

/// Says whether an archive is worth searching, by its name. Checkpoints and packages are zip archives too, but are
/// large and hold no profile.
bool mayHoldProfiles(std::string_view archivePath);

} // namespace opscope
