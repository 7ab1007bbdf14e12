#include "readers/bytes/expansion.h"

#include <fmt/format.h>

namespace opscope {

class Expansion::Counted : public ByteSource {
public:
    Counted(std::unique_ptr<ByteSource> source, const InputStream& stored, std::uint64_t& unpackedBytes)
        : m_source(std::move(source)), m_stored(stored), m_unpackedBytes(unpackedBytes)
    {
    }

    std::size_t read(char* into, std::size_t capacity) override
    {
        const std::size_t got = m_source->read(into, std::min(capacity, limits::kMegabyte));
        m_unpackedBytes += got;
        if (m_unpackedBytes > limits::kUnpackedBytes) {
            throw ExpansionError(
                fmt::format("it unpacks to more than the limit of {} GB", limits::kUnpackedBytes >> 30));
        }
        if (m_unpackedBytes > limits::kFreeExpansionBytes &&
            m_unpackedBytes / limits::kExpansionRatio > static_cast<std::uint64_t>(m_stored.offset())) {
            throw ExpansionError(
                fmt::format("it unpacks to more than the limit of {} times its size", limits::kExpansionRatio));
        }
        return got;
    }

private:
    std::unique_ptr<ByteSource> m_source;
    const InputStream& m_stored;
    std::uint64_t& m_unpackedBytes;
};

std::unique_ptr<ByteSource> Expansion::limited(std::unique_ptr<ByteSource> unpacked, std::size_t layersAround)
{
    if (layersAround >= limits::kPackingLayers)
        throw ExpansionError(fmt::format("it is packed more often than the limit of {} times", limits::kPackingLayers));
    return std::make_unique<Counted>(std::move(unpacked), m_stored, m_bytesOfLayer[layersAround]);
}

} // namespace opscope
