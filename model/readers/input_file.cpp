#include "readers/input_file.h"

#include "base/input_limits.h"
#include "base/unicode.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <iconv.h>
#include <isa-l/igzip_lib.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

namespace opscope {
namespace {

constexpr std::string_view kGzipMagic = "\x1f\x8b";

[[noreturn]] void failWithErrno()
{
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

private:
    Progress& m_progress;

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

/// One layer of gzip, in any number of members. Damage ends the stream with a note.
class Gunzip : public ByteSource {
public:
    Gunzip(std::unique_ptr<InputStream> packed, const InputStream& file, Notes& notes, Progress& progress)
        : m_packed(std::move(packed)), m_file(file), m_notes(notes), m_progress(progress)
    {
        startMember();
    }

    std::size_t read(char* into, std::size_t capacity) override
    {
        std::size_t got = 0;
        while (got == 0 && !m_ended) {
            m_progress.check();
            got = inflate(into, std::min(capacity, limits::kMegabyte));
        }
        m_unpackedBytes += got;
        if (m_unpackedBytes > limits::kUnpackedBytes)
            throw FileError(fmt::format("it unpacks to more than the limit of {} GB", limits::kUnpackedBytes >> 30));
        if (m_unpackedBytes > limits::kFreeExpansionBytes &&
            m_unpackedBytes / limits::kGzipRatio > static_cast<std::uint64_t>(m_file.offset()))
            throw FileError(fmt::format("it unpacks to more than the limit of {} times its size", limits::kGzipRatio));
        return got;
    }

private:
    void startMember()
    {
        isal_inflate_init(&m_state);
        m_state.crc_flag = ISAL_GZIP;
    }

    void endWith(std::string_view note, std::size_t lastBytes)
    {
        m_notes.add(note, static_cast<std::int64_t>(m_unpackedBytes + lastBytes));
        m_ended = true;
    }

    std::size_t inflate(char* into, std::size_t capacity)
    {
        const std::string_view packed = m_packed->peek(std::size_t{128} << 10);
        m_state.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(packed.data()));
        m_state.avail_in = static_cast<std::uint32_t>(packed.size());
        m_state.next_out = reinterpret_cast<std::uint8_t*>(into);
        m_state.avail_out = static_cast<std::uint32_t>(capacity);
        const int status = isal_inflate(&m_state);
        const std::size_t used = packed.size() - m_state.avail_in;
        const std::size_t got = capacity - m_state.avail_out;
        m_packed->skip(used);
        if (status == ISAL_INCORRECT_CHECKSUM) {
            m_notes.add("the gzip checksum is wrong, so some of the data may be too",
                        static_cast<std::int64_t>(m_unpackedBytes + got));
            nextMember(got);
        } else if (status != ISAL_DECOMP_OK) {
            endWith("the gzip data is damaged; what follows the damage is lost", got);
        } else if (m_state.block_state == ISAL_BLOCK_FINISH) {
            nextMember(got);
        } else if (got == 0 && used == 0) {
            endWith("the gzip data is cut short", 0);
        }
        return got;
    }

    void nextMember(std::size_t lastBytes)
    {
        const std::string_view next = m_packed->peek(kGzipMagic.size());
        if (next == kGzipMagic)
            startMember();
        else if (next.empty() || next[0] == '\0')
            m_ended = true;
        else
            endWith("bytes after the gzip data were ignored", lastBytes);
    }

    std::unique_ptr<InputStream> m_packed;
    /// The bytes as stored, beneath all layers.
    const InputStream& m_file;
    Notes& m_notes;
    Progress& m_progress;
    inflate_state m_state{};
    std::uint64_t m_unpackedBytes = 0;
    bool m_ended = false;
};

class Utf16 : public ByteSource {
public:
    Utf16(std::unique_ptr<InputStream> wide, bool bigEndian)
        : m_wide(std::move(wide)), m_converter(iconv_open("UTF-8", bigEndian ? "UTF-16BE" : "UTF-16LE"))
    {
        if (reinterpret_cast<std::intptr_t>(m_converter) == -1)
            throw FileError("it is UTF-16, which this system's iconv cannot convert");
    }
    Utf16(const Utf16&) = delete;
    Utf16& operator=(const Utf16&) = delete;
    ~Utf16() override { iconv_close(m_converter); }

    std::size_t read(char* into, std::size_t capacity) override
    {
        if (m_rest.empty())
            convertMore();
        const std::size_t count = m_rest.copy(into, capacity);
        m_rest.remove_prefix(count);
        return count;
    }

private:
    void convertMore()
    {
        constexpr std::size_t kUnitBytes = 2;
        const std::string_view wide = m_wide->peek(std::size_t{64} << 10);
        m_narrow.resize(2 * wide.size());
        char* in = const_cast<char*>(wide.data());
        char* out = m_narrow.data();
        std::size_t inLeft = wide.size();
        std::size_t outLeft = m_narrow.size();
        iconv(m_converter, &in, &inLeft, &out, &outLeft);
        // iconv stops before half of a surrogate pair.
        const bool isStuck = inLeft == wide.size() && inLeft >= kUnitBytes;
        m_rest = isStuck ? unicode::kReplacement : std::string_view(m_narrow.data(), out);
        m_wide->skip(isStuck ? kUnitBytes : wide.size() - inLeft);
    }

    std::unique_ptr<InputStream> m_wide;
    iconv_t m_converter;
    std::string m_narrow;
    /// What has been converted but not read.
    std::string_view m_rest;
};

} // namespace

InputFile::InputFile(const std::string& path, Progress& progress)
    : m_stream(std::make_unique<InputStream>(std::make_unique<Descriptor>(path, progress)))
{
    unpack(progress);
}

InputFile::InputFile(const char* bytes, std::size_t size, Progress& progress)
    : m_stream(std::make_unique<InputStream>(std::make_unique<Memory>(std::string_view(bytes, size))))
{
    unpack(progress);
}

void InputFile::unpack(Progress& progress)
{
    const InputStream& stored = *m_stream;
    for (int layers = 0; m_stream->peek(kGzipMagic.size()) == kGzipMagic; ++layers) {
        if (layers == limits::kGzipLayers)
            throw FileError(fmt::format("it is gzipped more often than the limit of {} times", limits::kGzipLayers));
        m_gzipped = true;
        m_stream =
            std::make_unique<InputStream>(std::make_unique<Gunzip>(std::move(m_stream), stored, m_notes, progress));
    }
}

void InputFile::decodeAsText()
{
    const std::string head(m_stream->peek(4));
    const bool unmarked = head.size() == 4 && (head[0] == 0) != (head[1] == 0) && (head[0] == 0) == (head[2] == 0) &&
                          (head[1] == 0) == (head[3] == 0);
    if (head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff") || unmarked) {
        const bool bigEndian = head[0] == '\xfe' || head[0] == 0;
        m_stream = std::make_unique<InputStream>(std::make_unique<Utf16>(std::move(m_stream), bigEndian));
    }
    if (m_stream->peek(3) == "\xef\xbb\xbf")
        m_stream->skip(3);
}

} // namespace opscope
