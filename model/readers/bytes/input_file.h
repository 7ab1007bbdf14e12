#pragma once

#include "base/progress.h"
#include "profile/notes.h"
#include "readers/bytes/input_stream.h"

#include <string>

namespace opscope {

class Expansion;
class HeldBytes;

/// Gives the content of a file, a pipe, standard input or a member of an archive, with its compression taken off.
class InputFile {
public:
    /// Opens `path`, or standard input for `-`. Reading advances `progress` by the bytes read from disk. Throws
    /// `FileError`.
    InputFile(const std::string& path, Progress& progress);
    /// Reads `bytes` as if they were a file. They must outlive this object.
    InputFile(const char* bytes, std::size_t size, Progress& progress);
    /// Reads the bytes of `source` as if they were a file.
    InputFile(std::unique_ptr<ByteSource> source, Progress& progress);
    /// Reads a member of `archive`, and shares that archive's limits on unpacking. The archive must outlive this
    /// object.
    InputFile(std::unique_ptr<ByteSource> member, const InputFile& archive, Progress& progress);
    InputFile(const InputFile&) = delete;
    InputFile& operator=(const InputFile&) = delete;
    ~InputFile() = default;

    InputStream& stream() { return *m_stream; }
    /// Makes the stream yield UTF-8 from here on. A byte order mark decides what it is converted from.
    void decodeAsText();
    /// Returns a store that gets a copy of all that the stream yields from here on.
    std::shared_ptr<const HeldBytes> keepBytes();
    /// Says whether this is an ordinary file, which unlike a pipe can be opened again.
    bool canReopen() const { return m_canReopen; }
    bool isPacked() const { return m_layerCount > 0; }
    /// Returns what has been found wrong with the packaging so far.
    const Notes& notes() const { return m_notes; }

private:
    void unpack(Progress& progress);

    Notes m_notes;
    std::shared_ptr<Expansion> m_expansion;
    std::size_t m_layerCount = 0;
    bool m_canReopen = false;
    std::unique_ptr<InputStream> m_stream;
};

} // namespace opscope
