#pragma once

#include "profile/ids.h"

#include <string>
#include <string_view>

namespace opscope {

/// Keeps the arguments of slices, each as the text of a JSON object. They are compressed in LZ4 blocks, since they are
/// half of a trace's bytes and are read only for the selection and for exports.
class ArgumentStore {
public:
    struct Block {
        std::string packed;
        std::uint32_t unpackedBytes = 0;
        std::uint32_t count = 0;
    };

    /// Gathers and packs one block. A packer belongs to no store, so that threads can pack in parallel.
    class Packer {
    public:
        /// Adds `json` to the block, and returns its position there.
        std::uint32_t add(std::string_view json);
        std::size_t pendingBytes() const { return m_text.size(); }
        Block finish();

    private:
        std::string m_text;
        std::uint32_t m_count = 0;
    };

    /// Reads entries, and keeps the last few blocks unpacked. Only one thread may use a reader, and the text that it
    /// returns lasts until the next call.
    class Reader {
    public:
        explicit Reader(const ArgumentStore& store) : m_store(store) {}
        std::string_view operator[](ArgumentsId id);

    private:
        struct Unpacked {
            std::size_t block = 0;
            std::string text;
            std::vector<std::uint32_t> starts;
        };
        const ArgumentStore& m_store;
        std::vector<Unpacked> m_recentFirst;
    };

    /// Returns the id that the first entry of the next block will get.
    std::uint32_t nextIndex() const { return m_count; }
    void append(Block block);

private:
    std::vector<Block> m_blocks;
    std::vector<std::uint32_t> m_firstIndexes;
    std::uint32_t m_count = 0;
};

} // namespace opscope
