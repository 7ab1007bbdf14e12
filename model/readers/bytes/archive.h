#pragma once

#include "readers/bytes/input_stream.h"

#include <exception>
#include <optional>
#include <string>

struct archive;

namespace opscope {

/// Whether the stream starts as a tar or a zip archive does.
bool startsWithArchive(InputStream& stream);

/// Goes through the files of an archive as a stream, with nothing unpacked to disk. Members throw what the stream does.
class Archive {
public:
    explicit Archive(InputStream& stream);
    /// Takes a compressed stream for an archive of one file. `filter` is libarchive's code for the compression.
    Archive(InputStream& stream, int filter);
    Archive(const Archive&) = delete;
    Archive& operator=(const Archive&) = delete;

    /// The path of the next ordinary file; none at the end, or at damage.
    std::optional<std::string> next();
    /// Reads from that file. It ends early at damage.
    std::size_t read(char* into, std::size_t capacity);
    /// What is wrong with that file, so far; empty if nothing is.
    const std::string& damageOfFile() const { return m_damageOfFile; }
    /// Why the archive ended early; empty if it has not.
    const std::string& damage() const { return m_damage; }

private:
    void open();
    std::string causeOfFailure();

    InputStream& m_stream;
    std::string m_block;
    /// What the stream threw inside libarchive, which an exception cannot pass through.
    std::exception_ptr m_thrown;
    std::string m_damageOfFile;
    std::string m_damage;
    std::unique_ptr<archive, int (*)(archive*)> m_archive;
};

} // namespace opscope
