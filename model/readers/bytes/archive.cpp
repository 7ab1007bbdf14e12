#include "readers/bytes/archive.h"

#include "base/text.h"
#include "base/unicode.h"

#include <archive.h>
#include <archive_entry.h>

#include <clocale>

namespace opscope {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t kArchiveBlockBytes = std::size_t{128} << 10;

/// Sets the thread's locale to UTF-8 while it lives. libarchive converts names to the thread's locale, and drops those
/// that it cannot convert.
class Utf8Locale {
public:
    Utf8Locale()
    {
        static const locale_t kUtf8 = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
        m_previous = ::uselocale(kUtf8);
    }
    Utf8Locale(const Utf8Locale&) = delete;
    Utf8Locale& operator=(const Utf8Locale&) = delete;
    ~Utf8Locale() { ::uselocale(m_previous); }

private:
    locale_t m_previous;
};

archive* newReader()
{
    archive* reader = archive_read_new();
    if (reader == nullptr)
        throw std::bad_alloc();
    return reader;
}

} // namespace

bool startsWithArchive(InputStream& stream)
{
    constexpr std::size_t kTarHeaderBytes = 512;
    constexpr std::size_t kTarMagicOffset = 257;
    const std::string_view head = stream.peek(kTarHeaderBytes);
    const std::string_view tarMagic = head.substr(std::min(kTarMagicOffset, head.size()));
    return head.starts_with("PK\3\4") || head.starts_with("PK\5\6") || tarMagic.starts_with("ustar\0"sv) ||
           tarMagic.starts_with("ustar  \0"sv);
}

Archive::Archive(InputStream& stream) : m_stream(stream), m_archive(newReader(), archive_read_free)
{
    archive_read_support_format_tar(m_archive.get());
    archive_read_support_format_zip(m_archive.get());
    // Only the directory at the end of a zip says where a member of bzip2 or LZMA ends that was written to a pipe.
    const std::string path = stream.peek(2) == "PK" ? stream.pathOnDisk() : "";
    m_readsFileItself = !path.empty();
    if (!m_readsFileItself)
        open();
    else if (archive_read_open_filename(m_archive.get(), path.c_str(), kArchiveBlockBytes) != ARCHIVE_OK)
        m_damage = causeOfFailure();
}

Archive::Archive(InputStream& stream, int filter) : m_stream(stream), m_archive(newReader(), archive_read_free)
{
    archive_read_support_format_raw(m_archive.get());
    archive_read_support_format_empty(m_archive.get());
    // Left to choose its own filters, libarchive would take off further layers without counting them.
    archive_read_append_filter(m_archive.get(), filter);
    open();
}

void Archive::open()
{
    m_block.resize(kArchiveBlockBytes);
    const auto readBlock = [](archive*, void* data, const void** block) -> la_ssize_t {
        auto& self = *static_cast<Archive*>(data);
        try {
            *block = self.m_block.data();
            return static_cast<la_ssize_t>(self.m_stream.read(self.m_block.data(), self.m_block.size()));
        } catch (...) {
            self.m_thrown = std::current_exception();
            return ARCHIVE_FATAL;
        }
    };
    if (archive_read_open(m_archive.get(), this, nullptr, readBlock, nullptr) != ARCHIVE_OK)
        m_damage = causeOfFailure();
}

std::string Archive::causeOfFailure()
{
    if (m_thrown)
        std::rethrow_exception(m_thrown);
    if (archive_errno(m_archive.get()) == ENOMEM)
        throw std::bad_alloc();
    const char* cause = archive_error_string(m_archive.get());
    return cause != nullptr && *cause != '\0' ? unicode::printable(text::trimmed(cause)) : "it ends too early";
}

std::optional<std::string> Archive::next()
{
    const Utf8Locale locale;
    m_damageOfFile.clear();
    while (m_damage.empty()) {
        archive_entry* entry = nullptr;
        const int status = archive_read_next_header(m_archive.get(), &entry);
        if (m_thrown)
            std::rethrow_exception(m_thrown);
        if (status == ARCHIVE_EOF)
            break;
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN) {
            m_damage = causeOfFailure();
            break;
        }
        // A link adds nothing to the file that it stands for.
        const bool isFile = archive_entry_filetype(entry) == AE_IFREG && archive_entry_hardlink(entry) == nullptr;
        if (isFile && archive_entry_pathname(entry) != nullptr)
            return archive_entry_pathname(entry);
    }
    return std::nullopt;
}

std::size_t Archive::read(char* into, std::size_t capacity)
{
    // libarchive drops what it has copied when a read meets damage, so reads are kept short.
    constexpr std::size_t kMostBytes = std::size_t{16} << 10;
    if (!m_damage.empty() || !m_damageOfFile.empty())
        return 0;
    const la_ssize_t got = archive_read_data(m_archive.get(), into, std::min(capacity, kMostBytes));
    // Progress and the limit on expansion go by how far the stream has been read.
    if (m_readsFileItself)
        m_stream.skipTo(archive_filter_bytes(m_archive.get(), -1));
    if (got >= 0)
        return static_cast<std::size_t>(got);
    m_damageOfFile = causeOfFailure();
    if (got == ARCHIVE_FATAL)
        m_damage = m_damageOfFile;
    return 0;
}

} // namespace opscope
