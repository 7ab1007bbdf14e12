#include "readers/bytes/unzstd.h"

#include <zstd.h>
#include <zstd_errors.h>

namespace opscope {
namespace {

/// libarchive cannot be told to accept the large windows of `zstd --long`, so this calls zstd's own library.
class Unzstd : public ByteSource {
public:
    Unzstd(std::unique_ptr<InputStream> packed, Notes& notes, Progress& progress)
        : m_packed(std::move(packed)), m_notes(notes), m_progress(progress), m_state(ZSTD_createDCtx(), ZSTD_freeDCtx)
    {
        if (!m_state)
            throw std::bad_alloc();
        // A window takes memory only as it fills, and the limit on expansion bounds that.
        ZSTD_DCtx_setParameter(m_state.get(), ZSTD_d_windowLogMax,
                               ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
    }

    std::size_t read(char* into, std::size_t capacity) override
    {
        // A call that meets damage does not say how much it has written before, so each takes one block at most.
        ZSTD_outBuffer unpacked{into, std::min(capacity, ZSTD_DStreamOutSize()), 0};
        while (unpacked.pos == 0 && !m_hasEnded) {
            m_progress.check();
            const std::string_view bytes = m_packed->peek(ZSTD_DStreamInSize());
            ZSTD_inBuffer packed{bytes.data(), bytes.size(), 0};
            const std::size_t status = ZSTD_decompressStream(m_state.get(), &unpacked, &packed);
            m_packed->skip(packed.pos);
            if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation)
                throw std::bad_alloc();
            const bool isDamaged = ZSTD_isError(status) != 0;
            m_hasEnded = isDamaged || (bytes.empty() && unpacked.pos == 0);
            if (isDamaged || (m_hasEnded && !m_isBetweenFrames))
                m_notes.addLoss("the zstd data is damaged or cut short", m_unpackedBytes);
            m_isBetweenFrames = status == 0;
        }
        m_unpackedBytes += static_cast<std::int64_t>(unpacked.pos);
        return unpacked.pos;
    }

private:
    std::unique_ptr<InputStream> m_packed;
    Notes& m_notes;
    Progress& m_progress;
    std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> m_state;
    std::int64_t m_unpackedBytes = 0;
    bool m_isBetweenFrames = true;
    bool m_hasEnded = false;
};

} // namespace

bool startsWithZstd(InputStream& stream)
{
    // pzstd starts with a frame that is to be skipped.
    const std::string_view magic = stream.peek(4);
    return magic == "\x28\xB5\x2F\xFD" || magic == "\x50\x2A\x4D\x18";
}

std::unique_ptr<ByteSource> unzstded(std::unique_ptr<InputStream> packed, Notes& notes, Progress& progress)
{
    return std::make_unique<Unzstd>(std::move(packed), notes, progress);
}

} // namespace opscope
