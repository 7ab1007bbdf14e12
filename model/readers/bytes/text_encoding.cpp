#include "readers/bytes/text_encoding.h"

#include "base/errors.h"

#include <fmt/format.h>
#include <unicode/ucnv.h>

#include <algorithm>
#include <array>

namespace opscope {
namespace {

constexpr std::size_t kChunkBytes = std::size_t{64} << 10;

void check(UErrorCode status)
{
    if (U_FAILURE(status))
        throw FileError(fmt::format("its text cannot be converted to UTF-8: {}", u_errorName(status)));
}

icu::LocalUConverterPointer openConverter(const char* encoding)
{
    UErrorCode status = U_ZERO_ERROR;
    icu::LocalUConverterPointer converter(ucnv_open(encoding, &status));
    check(status);
    return converter;
}

/// Yields a stream as UTF-8. ICU replaces what is invalid, such as half of a surrogate pair, by U+FFFD.
class Utf8Converter : public ByteSource {
public:
    Utf8Converter(std::unique_ptr<InputStream> encoded, const char* encoding)
        : m_encoded(std::move(encoded)), m_decoder(openConverter(encoding)), m_encoder(openConverter("UTF-8"))
    {
    }

    std::size_t read(char* into, std::size_t capacity) override
    {
        char* target = into;
        while (target == into && !m_ended) {
            const std::string_view chunk = m_encoded->peek(kChunkBytes);
            const bool isLastChunk = chunk.size() < kChunkBytes;
            const char* source = chunk.data();
            UErrorCode status = U_ZERO_ERROR;
            ucnv_convertEx(m_encoder.getAlias(), m_decoder.getAlias(), &target, into + std::min(capacity, kChunkBytes),
                           &source, chunk.data() + chunk.size(), m_pivot.data(), &m_pivotRead, &m_pivotWritten,
                           m_pivot.data() + m_pivot.size(), /*reset=*/false, /*flush=*/isLastChunk, &status);
            m_encoded->skip(static_cast<std::size_t>(source - chunk.data()));
            // A full target is no failure: the next call goes on where this one stopped.
            if (status == U_BUFFER_OVERFLOW_ERROR)
                break;
            check(status);
            m_ended = isLastChunk;
        }
        return static_cast<std::size_t>(target - into);
    }

private:
    std::unique_ptr<InputStream> m_encoded;
    icu::LocalUConverterPointer m_decoder;
    icu::LocalUConverterPointer m_encoder;
    /// ICU converts by way of UTF-16, and keeps here what it has decoded but not yet encoded.
    std::array<UChar, 1024> m_pivot{};
    UChar* m_pivotRead = m_pivot.data();
    UChar* m_pivotWritten = m_pivot.data();
    bool m_ended = false;
};

} // namespace

std::unique_ptr<InputStream> asUtf8(std::unique_ptr<InputStream> stream)
{
    constexpr std::size_t kLongestMarkBytes = 5;
    constexpr std::string_view kUtf8Mark = "\xef\xbb\xbf";
    const std::string_view head = stream->peek(kLongestMarkBytes);
    UErrorCode status = U_ZERO_ERROR;
    const char* const encoding =
        ucnv_detectUnicodeSignature(head.data(), static_cast<std::int32_t>(head.size()), nullptr, &status);
    if (encoding != nullptr && head.substr(0, kUtf8Mark.size()) != kUtf8Mark)
        stream = std::make_unique<InputStream>(std::make_unique<Utf8Converter>(std::move(stream), encoding));
    if (stream->peek(kUtf8Mark.size()) == kUtf8Mark)
        stream->skip(kUtf8Mark.size());
    return stream;
}

} // namespace opscope
