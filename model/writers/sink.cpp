#include "writers/sink.h"

#include "base/unicode.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <random>

namespace opscope {
namespace {

void require(bool succeeded)
{
    if (!succeeded)
        throw FileError(std::generic_category().message(errno));
}

/// Opens a temporary file beside the target, and removes it again unless it is committed. A device or a pipe is written
/// directly.
class PendingFile {
public:
    explicit PendingFile(const std::string& path) : m_target(path)
    {
        struct stat existing {};
        const bool exists = ::stat(path.c_str(), &existing) == 0;
        if (exists && !S_ISREG(existing.st_mode)) {
            m_descriptor = ::open(path.c_str(), O_WRONLY | O_CLOEXEC);
            require(m_descriptor >= 0);
            return;
        }
        if (exists) {
            require(::access(path.c_str(), W_OK) == 0);
            // A symbolic link stays, and the file that it points to is replaced.
            std::error_code unresolved;
            const std::filesystem::path resolved = std::filesystem::canonical(path, unresolved);
            if (!unresolved)
                m_target = resolved;
        }
        const std::string name = m_target.parent_path() / fmt::format(".opscope-{:08x}.part", std::random_device()());
        m_descriptor = ::open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        require(m_descriptor >= 0);
        m_temporary = name;
        if (exists)
            ::fchmod(m_descriptor, existing.st_mode & 0777);
    }
    PendingFile(const PendingFile&) = delete;
    PendingFile& operator=(const PendingFile&) = delete;
    ~PendingFile()
    {
        ::close(m_descriptor);
        if (!m_temporary.empty())
            ::unlink(m_temporary.c_str());
    }

    int descriptor() const { return m_descriptor; }
    void commit()
    {
        if (m_temporary.empty())
            return;
        require(::fdatasync(m_descriptor) == 0 || errno == EINVAL);

        require(::rename(m_temporary.c_str(), m_target.c_str()) == 0);
        m_temporary.clear();
    }

private:
    std::filesystem::path m_target;
    /// Holds the name of the file beside the target. It is empty for a device or a pipe, and once the file is
    /// committed.
    std::string m_temporary;
    int m_descriptor = -1;
};

/// Runs `work`, and adds the name of `target` to any `FileError` from it.
template <class Work>
void naming(std::string_view target, Work work)
{
    try {
        work();
    } catch (const FileError& error) {
        throw FileError(fmt::format("{}: cannot write it: {}", unicode::printable(target), error.what()));
    }
}

bool isStandardOutput(const std::string& path)
{
    return path.empty() || path == "-" || path == "/dev/stdout";
}

void writeAll(int descriptor, const Progress& progress, const Writer& write)
{
    Sink sink(descriptor, progress);
    write(sink);
    sink.flush();
}

} // namespace

void Sink::flush()
{
    m_progress.check();
    if (m_descriptor < 0)
        return;
    for (std::string_view rest = text; !rest.empty(); m_progress.check()) {
        const ssize_t written = ::write(m_descriptor, rest.data(), rest.size());
        require(written >= 0 || errno == EINTR);
        rest.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(written, 0)));
    }
    text.clear();
}

void writeFile(const std::string& path, const Progress& progress, const Writer& write)
{
    if (isStandardOutput(path)) {
        naming("standard output", [&] { writeAll(STDOUT_FILENO, progress, write); });
        return;
    }
    naming(path, [&] {
        PendingFile file(path);
        writeAll(file.descriptor(), progress, write);
        file.commit();
    });
}

void requireWritable(const std::string& path)
{
    // Opening a pipe and closing it again would end its reader's input.
    if (std::error_code ignored; isStandardOutput(path) || std::filesystem::is_other(path, ignored))
        return;
    naming(path, [&] { const PendingFile neverCommitted(path); });
}

std::string writeToString(const Writer& write)
{
    const Progress progress;
    Sink sink(-1, progress);
    write(sink);
    return std::move(sink.text);
}

} // namespace opscope
