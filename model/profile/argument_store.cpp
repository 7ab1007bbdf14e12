#include "profile/argument_store.h"

#include <lz4.h>

#include <algorithm>

namespace opscope {

std::uint32_t ArgumentStore::Packer::add(std::string_view json)
{
    // JSON text cannot hold a zero byte, so one can end each entry.
    m_text += json;
    m_text += '\0';
    return m_count++;
}

ArgumentStore::Block ArgumentStore::Packer::finish()
{
    const auto size = static_cast<int>(m_text.size());
    std::string packed(static_cast<std::size_t>(LZ4_compressBound(size)), '\0');
    const int packedSize = LZ4_compress_default(m_text.data(), packed.data(), size, static_cast<int>(packed.size()));
    Block block{packed.substr(0, static_cast<std::size_t>(packedSize)), static_cast<std::uint32_t>(size), m_count};
    m_text.clear();
    m_count = 0;
    return block;
}

void ArgumentStore::append(Block block)
{
    if (block.count == 0)
        return;
    m_firstIndexes.push_back(m_count);
    m_count += block.count;
    m_blocks.push_back(std::move(block));
}

std::string_view ArgumentStore::Reader::operator[](ArgumentsId id)
{
    constexpr std::size_t kKeptBlocks = 16;
    if (!id)
        return {};
    const auto& firsts = m_store.m_firstIndexes;
    const auto number =
        static_cast<std::size_t>(std::upper_bound(firsts.begin(), firsts.end(), id.index) - firsts.begin() - 1);
    auto found = std::find_if(m_recentFirst.begin(), m_recentFirst.end(),
                              [&](const Unpacked& unpacked) { return unpacked.block == number; });
    if (found == m_recentFirst.end()) {
        if (m_recentFirst.size() < kKeptBlocks)
            m_recentFirst.emplace_back();
        found = m_recentFirst.end() - 1;
        const Block& block = m_store.m_blocks[number];
        found->block = number;
        found->text.resize(block.unpackedBytes);
        LZ4_decompress_safe(block.packed.data(), found->text.data(), static_cast<int>(block.packed.size()),
                            static_cast<int>(block.unpackedBytes));
        found->starts.assign(1, 0);
        while (found->starts.size() <= block.count)
            found->starts.push_back(static_cast<std::uint32_t>(found->text.find('\0', found->starts.back()) + 1));
    }
    std::rotate(m_recentFirst.begin(), found, found + 1);
    const Unpacked& unpacked = m_recentFirst.front();
    const std::uint32_t position = id.index - firsts[number];
    const std::uint32_t start = unpacked.starts[position];
    return std::string_view(unpacked.text).substr(start, unpacked.starts[position + 1] - start - 1);
}

} // namespace opscope
