#pragma once

#include "profile/builder.h"

#include <absl/container/flat_hash_map.h>

#include <optional>

namespace opscope {

/// Turns an allocator's events, given in order of time, into a counter that knows which op holds each block.
class MemoryLedger {
public:
    MemoryLedger(ProfileBuilder& builder, DeviceId device, std::string_view name);

    /// Records an allocation, or a release if `bytes` is negative. `total` is the bytes in use afterwards. Without it
    /// the ledger uses its own running sum.
    void record(Ticks time, std::int64_t bytes, std::optional<std::int64_t> address, OpId op,
                std::optional<std::int64_t> total);

    /// Records how much the allocator holds from the driver. The counter for that starts with the first value above 0.
    void recordReserved(Ticks time, std::int64_t bytes);
    /// Records a failed allocation at the time of the latest event.
    void recordFailure(const OutOfMemory& failure) { m_builder.addFailure(m_counter, failure); }
    void describeAllocator(AllocatorFacts facts) { m_builder.counter(m_counter).allocator = std::move(facts); }

private:
    ProfileBuilder& m_builder;
    CounterId m_counter;
    CounterId m_reserved;
    double m_sumBytes = 0;
    /// Maps the address of each live block to its position among the counter's blocks.
    absl::flat_hash_map<std::int64_t, std::size_t> m_liveBlocks;
};

} // namespace opscope
