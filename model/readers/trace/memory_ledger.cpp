#include "readers/trace/memory_ledger.h"

namespace opscope {

MemoryLedger::MemoryLedger(ProfileBuilder& builder, DeviceId device, std::string_view name)
    : m_profile(builder.draft()), m_counter(m_profile.counters.add({device, builder.intern(name), true}))
{
}

void MemoryLedger::record(Ticks time, std::int64_t bytes, std::optional<std::int64_t> address, OpId op,
                          std::optional<std::int64_t> total)
{
    Counter& counter = m_profile.counters[m_counter];
    m_sum += static_cast<double>(bytes);
    counter.samples.push_back({time, total ? static_cast<double>(*total) : m_sum});
    if (!address)
        return;
    if (const auto block = m_liveBlocks.find(*address); block != m_liveBlocks.end()) {
        counter.allocations.push_back({time, -block->second.bytes, block->second.op});
        m_liveBlocks.erase(block);
    }
    if (bytes > 0)
        counter.allocations.push_back(m_liveBlocks[*address] = {time, bytes, op});
}

} // namespace opscope
