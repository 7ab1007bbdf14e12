#include "readers/bytes/text_encoding.h"

#include "base/errors.h"
#include "base/unicode.h"

#include <iconv.h>

#include <string>

namespace opscope {
namespace {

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

std::unique_ptr<InputStream> asUtf8(std::unique_ptr<InputStream> stream)
{
    const std::string head(stream->peek(4));
    const bool unmarked = head.size() == 4 && (head[0] == 0) != (head[1] == 0) && (head[0] == 0) == (head[2] == 0) &&
                          (head[1] == 0) == (head[3] == 0);
    if (head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff") || unmarked) {
        const bool bigEndian = head[0] == '\xfe' || head[0] == 0;
        stream = std::make_unique<InputStream>(std::make_unique<Utf16>(std::move(stream), bigEndian));
    }
    if (stream->peek(3) == "\xef\xbb\xbf")
        stream->skip(3);
    return stream;
}

} // namespace opscope
