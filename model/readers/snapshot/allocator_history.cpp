#include "readers/snapshot/allocator_history.h"

#include "base/input_limits.h"
#include "readers/trace/memory_ledger.h"

#include <absl/container/flat_hash_set.h>

#include <map>

namespace opscope {
namespace {

using Action = AllocatorHistory::Event::Action;
using Block = AllocatorHistory::Block;
using Event = AllocatorHistory::Event;

/// Returns the blocks that were there before the history began. The history either frees them without having allocated
/// them, or never mentions them although they are left at the end.
std::vector<Block> blocksBefore(const AllocatorHistory& history)
{
    std::vector<Block> before;
    absl::flat_hash_set<std::int64_t> seen;
    for (const Event& event : history.events) {
        const bool isOfBlock = event.action == Action::Allocate || event.action == Action::Free;
        if (isOfBlock && seen.insert(event.address).second && event.action == Action::Free)
            before.push_back({event.address, event.bytes});
    }
    for (const Block& block : history.blocks) {
        if (seen.insert(block.address).second)
            before.push_back(block);
    }
    return before;
}

/// Tracks the address ranges that the allocator holds. An expandable segment is mapped and unmapped in parts.
class Reserved {
public:
    void add(const Block& range)
    {
        remove(range);
        if (range.bytes > 0)
            m_ends[range.address] = range.address + range.bytes;
        m_bytes += range.bytes;
    }

    void remove(const Block& range)
    {
        const std::int64_t end = range.address + range.bytes;
        splitAt(range.address);
        splitAt(end);
        for (auto part = m_ends.lower_bound(range.address); part != m_ends.end() && part->first < end;
             part = m_ends.erase(part))
            m_bytes -= part->second - part->first;
    }

    std::int64_t bytes() const { return m_bytes; }

    /// Returns the bytes of the largest reserved range that is free. `blocks` has the sizes of the blocks in use, by
    /// address. No block can lie in two of the allocator's segments, so a gap ends where its segment does.
    std::int64_t largestGapBetween(const absl::flat_hash_map<std::int64_t, std::int64_t>& blocks) const
    {
        constexpr std::int64_t kGrainBytes = 512;
        const std::map<std::int64_t, std::int64_t> inOrder(blocks.begin(), blocks.end());
        std::int64_t largest = 0;
        for (const auto& [start, end] : m_ends) {
            std::int64_t free = start;
            for (auto block = inOrder.lower_bound(start); block != inOrder.end() && block->first < end; ++block) {
                largest = std::max(largest, block->first - free);
                free = std::max(free, block->first + (block->second + kGrainBytes - 1) / kGrainBytes * kGrainBytes);
            }
            largest = std::max(largest, end - free);
        }
        return largest;
    }

private:
    void splitAt(std::int64_t address)
    {
        auto around = m_ends.lower_bound(address);
        if (around != m_ends.begin() && (--around)->second > address)
            m_ends[address] = std::exchange(around->second, address);
    }

    /// Maps the start address of each reserved range to its end address.
    std::map<std::int64_t, std::int64_t> m_ends;
    std::int64_t m_bytes = 0;
};

class Replayer {
public:
    Replayer(const AllocatorHistory& history, DeviceId device, Ticks start, ProfileBuilder& builder)
        : m_history(history), m_builder(builder), m_ledger(builder, device, "Total Allocated"), m_now(start)
    {
        for (const Block& segment : history.segments)
            m_reserved.add(segment);
        for (auto event = history.events.rbegin(); event != history.events.rend(); ++event) {
            if (event->action == Action::Reserve)
                m_reserved.remove(*event);
            else if (event->action == Action::Release)
                m_reserved.add(*event);
            else if (event->action == Action::Fail)
                ++m_failuresToCome;
        }
        recordReserved();

        const std::vector<Block> before = blocksBefore(history);
        for (const Block& block : before) {
            m_live[block.address] = block.bytes;
            limits::addBytes(m_totalBytes, block.bytes);
        }
        m_ledger.record(m_now, 0, std::nullopt, {}, m_totalBytes);
        for (const Block& block : before) {
            if (block.op)
                m_ledger.record(m_now, block.bytes, block.address, block.op, m_totalBytes);
        }
    }

    void run(bool hasTimes)
    {
        for (const Event& event : m_history.events) {
            m_builder.progress().check();
            m_now = hasTimes ? std::max(m_now, event.micros.value_or(m_now)) : m_now + 1;
            if (event.action == Action::Allocate)
                allocate(event);
            else if (event.action == Action::Free)
                free(event.address);
            else if (event.action == Action::Fail)
                fail(event);
            else
                changeReserved(event);
        }
        if (m_history.hasFinalState)
            endInFinalState();
    }

private:
    void recordReserved()
    {
        if (m_history.hasFinalState)
            m_ledger.recordReserved(m_now, m_reserved.bytes());
    }

    void allocate(const Block& block)
    {
        m_totalBytes -= std::exchange(m_live[block.address], block.bytes);
        limits::addBytes(m_totalBytes, block.bytes);
        m_ledger.record(m_now, block.bytes, block.address, block.op, m_totalBytes);
    }

    void free(std::int64_t address)
    {
        if (const auto block = m_live.extract(address)) {
            m_totalBytes -= block.mapped();
            m_ledger.record(m_now, -block.mapped(), address, {}, m_totalBytes);
        }
    }

    void changeReserved(const Event& event)
    {
        if (event.action == Action::Reserve)
            m_reserved.add(event);
        else
            m_reserved.remove(event);
        recordReserved();
    }

    void fail(const Event& event)
    {
        // Only the last few failures get their largest free block. Finding it takes a pass over all blocks, and a
        // search for a batch size fails very often.
        constexpr std::int64_t kMostExamined = 16;
        OutOfMemory failure{.requestedBytes = event.bytes, .deviceFreeBytes = event.deviceFreeBytes, .op = event.op};
        if (m_history.hasFinalState)
            failure.reservedFreeBytes = std::max<std::int64_t>(m_reserved.bytes() - m_totalBytes, 0);
        if (m_failuresToCome-- <= kMostExamined && m_history.hasFinalState)
            failure.largestFreeBlockBytes = m_reserved.largestGapBetween(m_live);
        m_ledger.record(m_now, 0, std::nullopt, {}, m_totalBytes);
        m_ledger.recordFailure(failure);
    }

    /// Frees and allocates whatever it takes to arrive at the snapshot's final blocks. The history may have been
    /// stopped before the snapshot was taken.
    void endInFinalState()
    {
        std::map<std::int64_t, std::int64_t> surplus(m_live.begin(), m_live.end());
        std::vector<Block> lacking;
        for (const Block& block : m_history.blocks) {
            if (surplus.erase(block.address) == 0)
                lacking.push_back(block);
        }
        if (surplus.empty() && lacking.empty())
            return;
        m_builder.notes().add(
            "the allocator's history does not lead to its final blocks, so the difference is put at its end");
        ++m_now;
        for (const auto& entry : surplus)
            free(entry.first);
        for (const Block& block : lacking)
            allocate(block);
    }

    const AllocatorHistory& m_history;
    ProfileBuilder& m_builder;
    MemoryLedger m_ledger;
    Ticks m_now;
    Reserved m_reserved;
    /// Maps the address of each block in use to its size in bytes.
    absl::flat_hash_map<std::int64_t, std::int64_t> m_live;
    std::int64_t m_totalBytes = 0;
    std::int64_t m_failuresToCome = 0;
};

} // namespace

void replay(const AllocatorHistory& history, DeviceId device, Ticks start, bool hasTimes, ProfileBuilder& builder)
{
    Replayer(history, device, start, builder).run(hasTimes);
}

} // namespace opscope
