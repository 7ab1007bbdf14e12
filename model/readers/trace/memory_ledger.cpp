#include "readers/trace/memory_ledger.h"

namespace opscope {

MemoryLedger::MemoryLedger(ProfileBuilder& builder, DeviceId device, std::string_view name)
    : m_builder(builder),
      m_counter(builder.addCounter({.device = device, .name = builder.intern(name), .isBytes = true, .isLedger = true}))
{
}

void MemoryLedger::recordReserved(Ticks time, std::int64_t bytes)
{
    if (!m_reserved && bytes <= 0)
        return;
    if (!m_reserved) {
        const DeviceId device = m_builder.profile().counters[m_counter].device;
        m_reserved =
            m_builder.addCounter({.device = device, .name = m_builder.intern("Total Reserved"), .isBytes = true});
        m_builder.setReserved(m_counter, m_reserved);
    }
    m_builder.addSample(m_reserved, {time, static_cast<double>(bytes)});
}

void MemoryLedger::record(Ticks time, std::int64_t bytes, std::optional<std::int64_t> address, OpId op,
                          std::optional<std::int64_t> total)
{
    m_sumBytes += static_cast<double>(bytes);
    m_builder.addSample(m_counter, {time, total ? static_cast<double>(*total) : m_sumBytes});
    if (!address)
        return;

    // A new block at a live address means that the release of the old one was not recorded.
    if (const auto block = m_liveBlocks.find(*address); block != m_liveBlocks.end()) {
        m_builder.endAllocation(m_counter, block->second, time);
        m_liveBlocks.erase(block);
    }
    if (bytes > 0) {
        m_liveBlocks[*address] =
            m_builder.addAllocation(m_counter, {.birth = time, .bytes = bytes, .address = address, .op = op});
    }
}

} // namespace opscope
