#pragma once

#include "profile/builder.h"

namespace opscope {

/// What a snapshot says about one GPU's allocator. Addresses and sizes lie between 0 and `kLargest`.
struct AllocatorHistory {
    static constexpr std::int64_t kLargest = std::int64_t{1} << 60;

    struct Block {
        std::int64_t address = 0;
        std::int64_t bytes = 0;
        /// None if it has no frames and was there before the history.
        OpId op;
    };

    struct Event : Block {
        enum class Action : std::uint8_t { Allocate, Free, Reserve, Release, Fail };

        Action action = Action::Allocate;
        std::optional<Ticks> micros;
        /// Only for a failure.
        std::optional<std::int64_t> deviceFreeBytes;
    };

    /// These two are as they were when the snapshot was taken. Blocks are those in use, in the sizes that were asked
    /// for.
    std::vector<Block> segments;
    std::vector<Block> blocks;
    /// False if the snapshot has only events.
    bool hasFinalState = false;
    /// The latest ones, since the allocator keeps only so many.
    std::vector<Event> events;
};

/// Works out what was there before the first event, and replays the events into a counter of `device`. Without
/// `hasTimes` each event takes a microsecond from `start` on.
void replay(const AllocatorHistory& history, DeviceId device, Ticks start, bool hasTimes, ProfileBuilder& builder);

} // namespace opscope
