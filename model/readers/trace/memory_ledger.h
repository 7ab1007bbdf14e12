#pragma once

#include "profile/builder.h"

#include <absl/container/flat_hash_map.h>

#include <optional>

namespace opscope {

/// Turns an allocator's events, given in order of time, into a counter that knows which op holds each block.
class MemoryLedger {
public:
    MemoryLedger(ProfileBuilder& builder, DeviceId device, std::string_view name);

    /// `bytes` is negative for a release. Without a `total` the ledger keeps a running sum.
    void record(Ticks time, std::int64_t bytes, std::optional<std::int64_t> address, OpId op,
                std::optional<std::int64_t> total);

    /// What the allocator holds from the driver. It is kept only once it is above 0.
    void recordReserved(Ticks time, std::int64_t bytes);
    /// It happens at the latest event.
    void recordFailure(const OutOfMemory& failure) { m_builder.addFailure(m_counter, failure); }

private:
    ProfileBuilder& m_builder;
    CounterId m_counter;
    CounterId m_reserved;
    double m_sumBytes = 0;
    /// By address, the position of each live block among the counter's.
    absl::flat_hash_map<std::int64_t, std::size_t> m_liveBlocks;
};

} // namespace opscope
