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

private:
    Profile& m_profile;
    CounterId m_counter;
    double m_sum = 0;
    absl::flat_hash_map<std::int64_t, Allocation> m_liveBlocks;
};

} // namespace opscope
