#include "readers/bytes/gunzip.h"

#include "base/input_limits.h"

#include <isa-l/igzip_lib.h>

#include <algorithm>

namespace opscope {
namespace {

constexpr std::string_view kGzipMagic = "\x1f\x8b";
constexpr std::size_t kPackedChunkBytes = std::size_t{128} << 10;

class Gunzip : public ByteSource {
public:
    Gunzip(std::unique_ptr<InputStream> packed, Notes& notes, Progress& progress)
        : m_packed(std::move(packed)), m_notes(notes), m_progress(progress)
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
        m_notes.addLoss(note, static_cast<std::int64_t>(m_unpackedBytes + lastBytes));
        m_ended = true;
    }

    std::size_t inflate(char* into, std::size_t capacity)
    {
        const std::string_view packed = m_packed->peek(kPackedChunkBytes);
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

    /// Starts the next member, or ends the stream. A gzip file may be several members end to end, and may be padded
    /// with zeros after the last.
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

    Notes& m_notes;
    Progress& m_progress;
    inflate_state m_state{};
    std::uint64_t m_unpackedBytes = 0;
    bool m_ended = false;
};

} // namespace

bool startsWithGzip(InputStream& stream)
{
    return stream.peek(kGzipMagic.size()) == kGzipMagic;
}

std::unique_ptr<ByteSource> gunzipped(std::unique_ptr<InputStream> packed, Notes& notes, Progress& progress)
{
    return std::make_unique<Gunzip>(std::move(packed), notes, progress);
}

} // namespace opscope
