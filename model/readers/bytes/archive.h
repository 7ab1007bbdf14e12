#pragma once

#include "readers/bytes/input_stream.h"

#include <exception>
#include <optional>
#include <string>

struct archive;

namespace opscope {

bool startsWithTar(std::string_view head);

/// Goes through the files of a tar archive as a stream, with nothing unpacked to disk. Members throw what the stream
/// does.
class Archive {
public:
    explicit Archive(InputStream& stream);
    Archive(const Archive&) = delete;
    Archive& operator=(const Archive&) = delete;

    /// The path of the next ordinary file; none at the end, or at damage.
    std::optional<std::string> next();
    /// The bytes of that file, until `next` is called again. They end early at damage.
    std::unique_ptr<ByteSource> content();
    /// Why the archive ended early; empty if it has not.
    const std::string& damage() const { return m_damage; }

private:
    class Member;

    void noteFailure();

    InputStream& m_stream;
    std::string m_block;
    /// What the stream threw inside libarchive, which an exception cannot pass through.
    std::exception_ptr m_thrown;
    std::string m_damage;
    std::unique_ptr<archive, int (*)(archive*)> m_archive;
};

} // namespace opscope
