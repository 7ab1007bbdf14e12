#include "readers/bytes/archive.h"

#include <archive.h>
#include <archive_entry.h>

namespace opscope {

class Archive::Member : public ByteSource {
public:
    explicit Member(Archive& owner) : m_owner(owner) {}

    std::size_t read(char* into, std::size_t capacity) override
    {
        const la_ssize_t got =
            m_owner.m_damage.empty() ? archive_read_data(m_owner.m_archive.get(), into, capacity) : 0;
        if (got < 0)
            m_owner.noteFailure();
        return got < 0 ? 0 : static_cast<std::size_t>(got);
    }

private:
    Archive& m_owner;
};

bool startsWithTar(std::string_view head)
{
    constexpr std::size_t kMagicOffset = 257;
    if (head.size() < kMagicOffset)
        return false;
    using namespace std::string_view_literals;
    return head.substr(kMagicOffset).starts_with("ustar\0"sv) || head.substr(kMagicOffset).starts_with("ustar  \0"sv);
}

Archive::Archive(InputStream& stream)
    : m_stream(stream), m_block(std::size_t{256} << 10, '\0'), m_archive(archive_read_new(), archive_read_free)
{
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
    if (!m_archive)
        throw std::bad_alloc();
    archive_read_support_format_tar(m_archive.get());
    if (archive_read_open(m_archive.get(), this, nullptr, readBlock, nullptr) != ARCHIVE_OK)
        noteFailure();
}

void Archive::noteFailure()
{
    if (m_thrown)
        std::rethrow_exception(m_thrown);
    const char* cause = archive_error_string(m_archive.get());
    m_damage = cause != nullptr ? cause : "no cause is known";
}

std::optional<std::string> Archive::next()
{
    while (m_damage.empty()) {
        archive_entry* entry = nullptr;
        const int status = archive_read_next_header(m_archive.get(), &entry);
        if (status == ARCHIVE_EOF)
            break;
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
            noteFailure();
        else if (archive_entry_filetype(entry) == AE_IFREG && archive_entry_pathname(entry) != nullptr)
            return archive_entry_pathname(entry);
    }
    return std::nullopt;
}

std::unique_ptr<ByteSource> Archive::content()
{
    return std::make_unique<Member>(*this);
}

} // namespace opscope
