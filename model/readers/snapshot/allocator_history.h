#pragma once

#include "profile/builder.h"

namespace opscope {

/// Holds what a snapshot says about one GPU's allocator. Addresses and sizes lie between 0 and `kLargest`.
struct AllocatorHistory {
    static constexpr std::int64_t kLargest = std::int64_t{1} << 60;

    struct Block {
        std::int64_t address = 0;
        std::int64_t bytes = 0;
        /// The op allocated the block. It is none if the block has no frames and was there before the history.
        OpId op;
    };

    struct Event : Block {
        enum class Action : std::uint8_t { Allocate, Free, Reserve, Release, Fail };

        Action action = Action::Allocate;
        std::optional<Ticks> micros;
        /// A failure may state how much of the device's memory was free. For other actions this is none.
        std::optional<std::int64_t> deviceFreeBytes;
    };

    /// The segments and the blocks are as they were when the snapshot was taken. The blocks are those in use, in the
    /// sizes that were asked for.
    std::vector<Block> segments;
    std::vector<Block> blocks;
    /// False if the snapshot has only events, and so no segments or blocks.
    bool hasFinalState = false;
    /// Holds only the latest events, since the allocator keeps a limited number of them.
    std::vector<Event> events;
};

/// Works out what was there before the first event, and replays the events into a counter of `device`. Without
/// `hasTimes` each event takes a microsecond from `start` on.
void replay(const AllocatorHistory& history, DeviceId device, Ticks start, bool hasTimes, ProfileBuilder& builder);

} // namespace opscope
