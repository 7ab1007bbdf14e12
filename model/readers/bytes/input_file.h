#pragma once

#include "base/progress.h"
#include "profile/notes.h"
#include "readers/bytes/input_stream.h"

#include <string>

namespace opscope {

class Expansion;
class HeldBytes;

/// The content of a file, a pipe, standard input or a member of an archive, with its compression taken off.
class InputFile {
public:
    /// `-` is standard input. Advances `progress` by the bytes read from disk. Throws `FileError`.
    InputFile(const std::string& path, Progress& progress);
    /// Reads `bytes`, which must outlive it, as if they were a file.
    InputFile(const char* bytes, std::size_t size, Progress& progress);
    /// The same for the bytes of `source`.
    InputFile(std::unique_ptr<ByteSource> source, Progress& progress);
    /// The same for a member of `archive`, which must outlive it and whose limits on unpacking it shares.
    InputFile(std::unique_ptr<ByteSource> member, const InputFile& archive, Progress& progress);
    InputFile(const InputFile&) = delete;
    InputFile& operator=(const InputFile&) = delete;
    ~InputFile() = default;

    InputStream& stream() { return *m_stream; }
    /// From here on the stream yields UTF-8. A byte order mark decides what it is converted from.
    void decodeAsText();
    /// From here on the result gets a copy of what the stream yields.
    std::shared_ptr<const HeldBytes> keepBytes();
    /// Whether it is an ordinary file, and so no pipe.
    bool canReopen() const { return m_canReopen; }
    bool isPacked() const { return m_layerCount > 0; }
    /// What was wrong with the packaging, so far.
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
