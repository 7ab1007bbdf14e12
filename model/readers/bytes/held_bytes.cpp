#include "readers/bytes/held_bytes.h"

#include "base/input_limits.h"

#include <lz4.h>

namespace opscope {
namespace {

class Keeper : public ByteSource {
public:
    Keeper(std::unique_ptr<InputStream> source, std::shared_ptr<HeldBytes> held)
        : m_source(std::move(source)), m_held(std::move(held))
    {
    }

    std::size_t read(char* into, std::size_t capacity) override
    {
        const std::size_t got = m_source->read(into, std::min(capacity, limits::kMegabyte));
        m_held->append({into, got});
        return got;
    }

private:
    std::unique_ptr<InputStream> m_source;
    std::shared_ptr<HeldBytes> m_held;
};

} // namespace

class HeldBytes::Replay : public ByteSource {
public:
    explicit Replay(std::shared_ptr<const HeldBytes> held) : m_held(std::move(held)) {}

    std::size_t read(char* into, std::size_t capacity) override
    {
        if (m_rest.empty() && m_nextBlock < m_held->m_blocks.size()) {
            const Block& block = m_held->m_blocks[m_nextBlock++];
            m_unpacked.resize(block.unpackedBytes);
            LZ4_decompress_safe(block.packed.data(), m_unpacked.data(), static_cast<int>(block.packed.size()),
                                static_cast<int>(m_unpacked.size()));
            m_rest = m_unpacked;
        }
        const std::size_t count = m_rest.copy(into, capacity);
        m_rest.remove_prefix(count);
        return count;
    }

private:
    std::shared_ptr<const HeldBytes> m_held;
    std::size_t m_nextBlock = 0;
    std::string m_unpacked;
    std::string_view m_rest;
};

std::unique_ptr<ByteSource> HeldBytes::keeping(std::unique_ptr<InputStream> source, std::shared_ptr<HeldBytes> held)
{
    return std::make_unique<Keeper>(std::move(source), std::move(held));
}

std::unique_ptr<ByteSource> HeldBytes::replaying(std::shared_ptr<const HeldBytes> held)
{
    return std::make_unique<Replay>(std::move(held));
}

void HeldBytes::append(std::string_view bytes)
{
    if (bytes.empty())
        return;
    const int size = static_cast<int>(bytes.size());
    const int room = LZ4_compressBound(size);
    std::string packed(static_cast<std::size_t>(room), '\0');
    packed.resize(static_cast<std::size_t>(LZ4_compress_default(bytes.data(), packed.data(), size, room)));
    packed.shrink_to_fit();
    m_memoryBytes += packed.size();
    m_blocks.push_back({std::move(packed), bytes.size()});
}

} // namespace opscope
