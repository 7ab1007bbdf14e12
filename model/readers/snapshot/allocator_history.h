#pragma once

#include "profile/builder.h"
#include "profile/reserved_ranges.h"

namespace opscope {

/// Holds what a snapshot says about one GPU's allocator. Sizes lie between 0 and `kLargest`.
struct AllocatorHistory {
    static constexpr std::int64_t kLargest = std::int64_t{1} << 60;

    struct Block {
        Address address = 0;
        std::int64_t bytes = 0;
        /// The op allocated the block. It is none if the block has no frames and was there before the history.
        OpId op;
    };

    struct Event : Block {
        /// The program is done with a block at `Free`. The allocator can reuse it only from `CompleteFree` on, which
        /// comes later if another stream has used the block.
        enum class Action : std::uint8_t { Allocate, Free, CompleteFree, Reserve, Release, Fail };

        Action action = Action::Allocate;
        std::optional<Ticks> micros;
        /// A failure may state how much of the device's memory was free. For other actions this is none.
        std::optional<std::int64_t> deviceFreeBytes;
        /// These describe the range that is reserved or released, as far as the event itself says.
        bool isExpandable = false;
        bool isPrivate = false;

        ReservedRange range() const { return {address, bytes, isExpandable, isPrivate}; }
    };

    /// The segments and the blocks are as they were when the snapshot was taken. The blocks are those in use, in the
    /// sizes that were asked for.
    std::vector<ReservedRange> segments;
    std::vector<Block> blocks;
    /// These blocks were freed, and still wait for another stream.
    std::vector<Block> pendingBlocks;
    /// Says whether the allocator was set to use expandable segments.
    bool isExpandable = false;
    /// False if the snapshot has only events, and so no segments or blocks.
    bool hasFinalState = false;
    /// Holds only the latest events, since the allocator keeps a limited number of them.
    std::vector<Event> events;
};

/// Works out what was there before the first event, and replays the events into a counter of `device`. Without
/// `hasTimes` each event takes a microsecond from `start` on.
void replay(AllocatorHistory history, DeviceId device, Ticks start, bool hasTimes, ProfileBuilder& builder);

} // namespace opscope
