#pragma once

#include "base/progress.h"
#include "profile/notes.h"
#include "readers/bytes/input_stream.h"

#include <string>

namespace opscope {

/// The content of a file, a pipe or standard input, with its gzip layers taken off.
class InputFile {
public:
    /// `-` is standard input. Advances `progress` by the bytes read from disk. Throws `FileError`.
    InputFile(const std::string& path, Progress& progress);
    /// Reads `bytes`, which must outlive it, as if they were a file.
    InputFile(const char* bytes, std::size_t size, Progress& progress);
    /// The same for the bytes of `source`, such as a member of an archive.
    InputFile(std::unique_ptr<ByteSource> source, Progress& progress);
    InputFile(const InputFile&) = delete;
    InputFile& operator=(const InputFile&) = delete;
    ~InputFile() = default;

    InputStream& stream() { return *m_stream; }
    /// From here on the stream yields UTF-8. A byte order mark decides what it is converted from.
    void decodeAsText();
    bool isGzipped() const { return m_gzipped; }
    /// What was wrong with the packaging, so far.
    const Notes& notes() const { return m_notes; }

private:
    void unpack(Progress& progress);

    Notes m_notes;
    bool m_gzipped = false;
    std::unique_ptr<InputStream> m_stream;
};

} // namespace opscope
