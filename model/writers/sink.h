#pragma once

#include "base/progress.h"

#include <functional>
#include <string>

namespace opscope {

/// Takes a writer's bytes. Writers append to `text` and call `drain` now and then.
class Sink {
public:
    /// With a descriptor of -1, everything stays in `text`.
    Sink(int descriptor, const Progress& progress) : m_descriptor(descriptor), m_progress(progress) {}

    std::string text;

    /// Writes `text` out if it has grown large. Throws `FileError` and `Cancelled`.
    void drain()
    {
        if (text.size() >= std::size_t{256} << 10)
            flush();
    }
    void flush();

private:
    int m_descriptor;
    const Progress& m_progress;
};

using Writer = std::function<void(Sink&)>;

/// Writes the file at `path` with `write`. The file appears whole or not at all, and on any failure an existing one
/// stays as it was. An empty path and `-` mean standard output. Throws `Cancelled`, and a `FileError` that names the
/// file and the cause.
void writeFile(const std::string& path, const Progress& progress, const Writer& write);
/// Throws what `writeFile` would throw for a path that cannot be written, and changes nothing.
void requireWritable(const std::string& path);
std::string writeToString(const Writer& write);

} // namespace opscope
