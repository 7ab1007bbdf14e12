#pragma once

#include "readers/bytes/input_stream.h"

#include <vector>

namespace opscope {

/// Keeps bytes compressed in memory when they will be wanted again and cannot be read again cheaply.
class HeldBytes {
public:
    /// Returns a source that gives the bytes of `source`, and adds them to `held` as they pass.
    static std::unique_ptr<ByteSource> keeping(std::unique_ptr<InputStream> source, std::shared_ptr<HeldBytes> held);
    /// Returns a source that gives the held bytes from their start.
    static std::unique_ptr<ByteSource> replaying(std::shared_ptr<const HeldBytes> held);

    /// Adds `bytes`, which may be a megabyte long at most.
    void append(std::string_view bytes);
    std::size_t memoryBytes() const { return m_memoryBytes; }

private:
    class Replay;

    struct Block {
        std::string packed;
        std::size_t unpackedBytes = 0;
    };

    std::vector<Block> m_blocks;
    std::size_t m_memoryBytes = 0;
};

} // namespace opscope
