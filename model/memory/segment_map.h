#pragma once

#include "memory/pool.h"

namespace opscope {

/// Shows where the blocks of one moment lie in the segments that the allocator has reserved. Only a snapshot tells.
struct SegmentMap {
    struct Block {
        std::int64_t offsetBytes = 0;
        std::int64_t bytes = 0;
        /// The op that allocated the block. It is none if that was not recorded.
        OpId op;
    };

    struct Segment {
        ReservedRange range;
        /// The blocks are in the order of their addresses.
        std::vector<Block> blocks;
        std::int64_t usedBytes = 0;
    };

    SegmentMap() = default;
    SegmentMap(const Pool& pool, Moment moment);

    static bool isKnownFor(const Pool& pool);
    /// Returns a sentence on how much is reserved, and how much of that is in no block.
    std::string describe() const;

    /// The largest segment comes first.
    std::vector<Segment> segments;
};

} // namespace opscope
