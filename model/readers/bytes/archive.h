#pragma once

#include "readers/bytes/input_stream.h"

#include <exception>
#include <optional>
#include <string>

struct archive;

namespace opscope {

/// Says whether the stream starts as a tar or a zip archive does.
bool startsWithArchive(InputStream& stream);

/// Goes through the files of an archive as a stream, with nothing unpacked to disk. Its member functions throw what the
/// stream throws.
class Archive {
public:
    explicit Archive(InputStream& stream);
    /// Reads a compressed stream as an archive of one file. `filter` is libarchive's code for the compression.
    Archive(InputStream& stream, int filter);
    Archive(const Archive&) = delete;
    Archive& operator=(const Archive&) = delete;

    /// Goes on to the next ordinary file and returns its path. Returns none at the end of the archive, or at damage.
    std::optional<std::string> next();
    /// Reads from the current file, and returns how many bytes it got. Damage ends the file early.
    std::size_t read(char* into, std::size_t capacity);
    /// Returns what has been found wrong with the current file so far. It is empty if nothing has.
    const std::string& damageOfFile() const { return m_damageOfFile; }
    /// Returns why the archive ended early. It is empty if the archive has not.
    const std::string& damage() const { return m_damage; }

private:
    void open();
    std::string causeOfFailure();

    InputStream& m_stream;
    bool m_readsFileItself = false;
    std::string m_block;
    /// Holds what the stream threw inside libarchive, since an exception cannot pass through that library.
    std::exception_ptr m_thrown;
    std::string m_damageOfFile;
    std::string m_damage;
    std::unique_ptr<archive, int (*)(archive*)> m_archive;
};

} // namespace opscope
