#include "readers/bytes/decompress.h"

#include "readers/bytes/archive.h"
#include "readers/bytes/gunzip.h"
#include "readers/bytes/unzstd.h"

#include <archive.h>
#include <fmt/format.h>

#include <array>

namespace opscope {
namespace {

using namespace std::string_view_literals;

struct Compression {
    std::string_view name;
    std::string_view magic;
    int filter;
};

constexpr std::array kCompressions{
    Compression{"xz", "\xFD\x37zXZ\0"sv, ARCHIVE_FILTER_XZ},
    Compression{"bzip2", "BZh", ARCHIVE_FILTER_BZIP2},
    Compression{"LZ4", "\x04\x22\x4D\x18", ARCHIVE_FILTER_LZ4},
};

const Compression* compressionOf(InputStream& stream)
{
    for (const Compression& compression : kCompressions) {
        if (stream.peek(compression.magic.size()) == compression.magic)
            return &compression;
    }
    return nullptr;
}

class Decompress : public ByteSource {
public:
    Decompress(std::unique_ptr<InputStream> packed, const Compression& compression, Notes& notes, Progress& progress)
        : m_packed(std::move(packed)), m_name(compression.name), m_archive(*m_packed, compression.filter),
          m_notes(notes), m_progress(progress), m_hasContent(m_archive.next())
    {
    }

    std::size_t read(char* into, std::size_t capacity) override
    {
        m_progress.check();
        const std::size_t got = m_hasContent ? m_archive.read(into, capacity) : 0;
        m_unpackedBytes += static_cast<std::int64_t>(got);
        if (got == 0 && !(m_archive.damage().empty() && m_archive.damageOfFile().empty()))
            m_notes.addLoss(fmt::format("the {} data is damaged or cut short", m_name), m_unpackedBytes);
        return got;
    }

private:
    std::unique_ptr<InputStream> m_packed;
    std::string_view m_name;
    Archive m_archive;
    Notes& m_notes;
    Progress& m_progress;
    bool m_hasContent;
    std::int64_t m_unpackedBytes = 0;
};

} // namespace

bool startsWithCompression(InputStream& stream)
{
    return startsWithGzip(stream) || startsWithZstd(stream) || compressionOf(stream) != nullptr;
}

std::unique_ptr<ByteSource> decompressed(std::unique_ptr<InputStream> packed, Notes& notes, Progress& progress)
{
    if (startsWithZstd(*packed))
        return unzstded(std::move(packed), notes, progress);
    const Compression* compression = compressionOf(*packed);
    if (compression == nullptr)
        return gunzipped(std::move(packed), notes, progress);
    return std::make_unique<Decompress>(std::move(packed), *compression, notes, progress);
}

} // namespace opscope
