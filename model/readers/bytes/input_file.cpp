#include "readers/bytes/input_file.h"

#include "readers/bytes/decompress.h"
#include "readers/bytes/expansion.h"
#include "readers/bytes/held_bytes.h"
#include "readers/bytes/text_encoding.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <system_error>

namespace opscope {
namespace {

[[noreturn]] void failWithErrno()
{
    if (errno == ENOMEM)
        throw std::bad_alloc();
    throw FileError("cannot read it: " + std::generic_category().message(errno));
}

class Descriptor : public ByteSource {
public:
    Descriptor(const std::string& path, Progress& progress)
        : m_progress(progress),
          m_descriptor(path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC))
    {
        if (m_descriptor < 0)
            failWithErrno();
        struct stat status {};
        ::fstat(m_descriptor, &status);
        m_mayWait = !S_ISREG(status.st_mode);
        if (!m_mayWait && path != "-")
            m_pathOnDisk = path;
        if (m_mayWait && !S_ISFIFO(status.st_mode) && path != "-") {
            ::close(m_descriptor);
            throw FileError("it is a folder or a device, not a file");
        }
    }
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor() override { ::close(m_descriptor); }

    std::size_t read(char* into, std::size_t capacity) override
    {
        constexpr int kCancelCheckMs = 50;
        // A pipe may stay silent for long, so it is polled in short waits, between which the load can be cancelled.
        for (;; m_progress.check()) {
            pollfd waiting{m_descriptor, POLLIN, 0};
            if (m_mayWait && ::poll(&waiting, 1, kCancelCheckMs) <= 0)
                continue;
            const ssize_t got = ::read(m_descriptor, into, capacity);
            if (got >= 0) {
                m_progress.advance(got);
                return static_cast<std::size_t>(got);
            }
            if (errno != EINTR && errno != EAGAIN)
                failWithErrno();
        }
    }

    std::string pathOnDisk() const override { return m_pathOnDisk; }
    bool canReadAt() const override { return !m_pathOnDisk.empty(); }

    std::size_t readAt(std::int64_t offset, char* into, std::size_t capacity) override
    {
        m_progress.check();
        const ssize_t got = ::pread(m_descriptor, into, capacity, offset);
        if (got < 0)
            failWithErrno();
        return static_cast<std::size_t>(got);
    }

private:
    Progress& m_progress;
    std::string m_pathOnDisk;

    int m_descriptor;
    bool m_mayWait = false;
};

class Memory : public ByteSource {
public:
    explicit Memory(std::string_view bytes) : m_rest(bytes) {}

    std::size_t read(char* into, std::size_t capacity) override
    {
        const std::size_t count = m_rest.copy(into, capacity);
        m_rest.remove_prefix(count);
        return count;
    }

private:
    std::string_view m_rest;
};

} // namespace

InputFile::InputFile(const std::string& path, Progress& progress)
    : m_stream(std::make_unique<InputStream>(std::make_unique<Descriptor>(path, progress)))
{
    m_canReopen = !m_stream->pathOnDisk().empty();
    unpack(progress);
}

InputFile::InputFile(const char* bytes, std::size_t size, Progress& progress)
    : m_stream(std::make_unique<InputStream>(std::make_unique<Memory>(std::string_view(bytes, size))))
{
    unpack(progress);
}

InputFile::InputFile(std::unique_ptr<ByteSource> source, Progress& progress)
    : m_stream(std::make_unique<InputStream>(std::move(source)))
{
    unpack(progress);
}

InputFile::InputFile(std::unique_ptr<ByteSource> member, const InputFile& archive, Progress& progress)
    : m_expansion(archive.m_expansion), m_layerCount(archive.m_layerCount + 1),
      m_stream(std::make_unique<InputStream>(m_expansion->limited(std::move(member), archive.m_layerCount)))
{
    unpack(progress);
}

void InputFile::unpack(Progress& progress)
{
    if (!m_expansion)
        m_expansion = std::make_shared<Expansion>(*m_stream);
    while (startsWithCompression(*m_stream)) {
        std::unique_ptr<ByteSource> unpacked = decompressed(std::move(m_stream), m_notes, progress);
        m_stream = std::make_unique<InputStream>(m_expansion->limited(std::move(unpacked), m_layerCount++));
    }
}

std::shared_ptr<const HeldBytes> InputFile::keepBytes()
{
    auto held = std::make_shared<HeldBytes>();
    m_stream = std::make_unique<InputStream>(HeldBytes::keeping(std::move(m_stream), held));
    return held;
}

void InputFile::decodeAsText()
{
    m_stream = asUtf8(std::move(m_stream));
}

} // namespace opscope
