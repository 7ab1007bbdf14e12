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

struct BlocksBefore {
    std::vector<Block> live;
    std::vector<Block> pending;
};

/// Returns the blocks that were there before the history began. The history either frees them without having allocated
/// them, or never mentions them although they are left at the end.
BlocksBefore blocksBefore(const AllocatorHistory& history)
{
    BlocksBefore before;
    absl::flat_hash_set<Address> seen;
    for (const Event& event : history.events) {
        const bool frees = event.action == Action::Free || event.action == Action::CompleteFree;
        if ((frees || event.action == Action::Allocate) && seen.insert(event.address).second && frees)
            (event.action == Action::Free ? before.live : before.pending).push_back({event.address, event.bytes});
    }
    const auto isUnseen = [&](const Block& block) { return seen.insert(block.address).second; };
    std::ranges::copy_if(history.blocks, std::back_inserter(before.live), isUnseen);
    std::ranges::copy_if(history.pendingBlocks, std::back_inserter(before.pending), isUnseen);
    return before;
}

/// Returns the ranges that were reserved before the history began. On the way back from the end, each event that
/// reserves a range learns whether that belongs to a private pool, which older events do not say.
ReservedRanges rewind(AllocatorHistory& history)
{
    ReservedRanges reserved;
    for (const ReservedRange& segment : history.segments)
        reserved.add(segment);
    for (auto event = history.events.rbegin(); event != history.events.rend(); ++event) {
        if (event->action == Action::Reserve) {
            const ReservedRange* later = reserved.around(event->address);
            event->isPrivate = event->isPrivate || (later != nullptr && later->isPrivate);
            reserved.remove(event->range());
        } else if (event->action == Action::Release) {
            reserved.add(event->range());
        }
    }
    return reserved;
}

/// Holds blocks by their addresses, and sums their sizes.
class BlockSet {
public:
    struct Held {
        std::int64_t bytes = 0;
        bool isPrivate = false;
    };

    void add(Address address, const Held& block)
    {
        take(address);
        m_blocks[address] = block;
        limits::addBytes(m_bytes, block.bytes);
        m_privateBytes += block.isPrivate ? block.bytes : 0;
    }

    /// Removes the block at `address` and returns it, or returns none if there is no such block.
    std::optional<Held> take(Address address)
    {
        const auto block = m_blocks.extract(address);
        if (!block)
            return std::nullopt;
        m_bytes -= block.mapped().bytes;
        m_privateBytes -= block.mapped().isPrivate ? block.mapped().bytes : 0;
        return block.mapped();
    }

    std::int64_t bytes() const { return m_bytes; }
    std::int64_t privateBytes() const { return m_privateBytes; }
    std::map<Address, std::int64_t> sizesInOrder() const
    {
        std::map<Address, std::int64_t> sizes;
        for (const auto& [address, block] : m_blocks)
            sizes[address] = block.bytes;
        return sizes;
    }

private:
    absl::flat_hash_map<Address, Held> m_blocks;
    std::int64_t m_bytes = 0;
    std::int64_t m_privateBytes = 0;
};

class Replayer {
public:
    Replayer(AllocatorHistory& history, DeviceId device, Ticks start, ProfileBuilder& builder)
        : m_history(history), m_builder(builder), m_ledger(builder, device, "Total Allocated"), m_now(start),
          m_reserved(rewind(history)),
          m_failuresToCome(std::ranges::count(history.events, Action::Fail, &Event::action)),
          m_recordsCompletion(!history.pendingBlocks.empty() ||
                              std::ranges::count(history.events, Action::CompleteFree, &Event::action) > 0)
    {
        recordReserved();
        for (const auto& [address, range] : m_reserved.byAddress())
            m_facts.changes.push_back({start, range});

        const BlocksBefore before = blocksBefore(history);
        for (const Block& block : before.live)
            m_live.add(block.address, held(block));
        for (const Block& block : before.pending)
            m_pending.add(block.address, held(block));
        record(0);
        for (const Block& block : before.live) {
            if (block.op) {
                record(block.bytes, block.address, block.op);
            } else {
                m_earlierPositions[block.address] = m_facts.earlierBlocks.size();
                m_facts.earlierBlocks.push_back({.bytes = block.bytes, .address = block.address});
            }
        }
    }

    void run(bool hasTimes)
    {
        for (const Event& event : m_history.events) {
            m_builder.progress().check();
            m_now = hasTimes ? std::max(m_now, event.micros.value_or(m_now)) : m_now + 1;
            if (event.action == Action::Allocate)
                allocate(event);
            else if (event.action == Action::Free || event.action == Action::CompleteFree)
                free(event.address, event.action == Action::Free && m_recordsCompletion);
            else if (event.action == Action::Fail)
                fail(event);
            else
                changeReserved(event);
        }
        if (m_history.hasFinalState)
            endInFinalState();
        m_facts.isExpandable = m_history.isExpandable;
        m_ledger.describeAllocator(std::move(m_facts));
    }

private:
    BlockSet::Held held(const Block& block) const
    {
        const ReservedRange* range = m_reserved.privateBytes() > 0 ? m_reserved.around(block.address) : nullptr;
        return {block.bytes, range != nullptr && range->isPrivate};
    }

    std::int64_t pendingBytes() const { return m_pending.bytes() - m_pending.privateBytes(); }
    std::int64_t privateFreeBytes() const
    {
        return std::max<std::int64_t>(m_reserved.privateBytes() - m_live.privateBytes(), 0);
    }

    void trackUnavailable()
    {
        std::int64_t bytes = m_live.bytes();
        limits::addBytes(bytes, pendingBytes());
        limits::addBytes(bytes, privateFreeBytes());
        m_facts.mostUnavailableBytes = std::max(m_facts.mostUnavailableBytes, bytes);
    }

    void record(std::int64_t bytes, std::optional<Address> address = std::nullopt, OpId op = {})
    {
        m_ledger.record(m_now, bytes, address, op, m_live.bytes());
        trackUnavailable();
    }

    void recordReserved()
    {
        if (m_history.hasFinalState)
            m_ledger.recordReserved(m_now, m_reserved.bytes());
    }

    void allocate(const Block& block)
    {
        m_pending.take(block.address);
        m_live.add(block.address, held(block));
        record(block.bytes, block.address, block.op);
    }

    void free(Address address, bool staysPending)
    {
        m_pending.take(address);
        if (const auto earlier = m_earlierPositions.extract(address))
            m_facts.earlierBlocks[earlier.mapped()].death = m_now;
        if (const std::optional<BlockSet::Held> block = m_live.take(address)) {
            if (staysPending)
                m_pending.add(address, *block);
            record(-block->bytes, address);
        }
    }

    void changeReserved(const Event& event)
    {
        if (event.action == Action::Reserve)
            m_reserved.add(event.range());
        else
            m_reserved.remove(event.range());
        m_facts.changes.push_back({m_now, event.range(), event.action != Action::Reserve});
        recordReserved();
        trackUnavailable();
    }

    void fail(const Event& event)
    {
        // Only the last few failures get their largest free block. Finding it takes a pass over all blocks, and a
        // search for a batch size fails very often.
        constexpr std::int64_t kMostExamined = 16;
        OutOfMemory failure{.requestedBytes = event.bytes,
                            .deviceFreeBytes = event.deviceFreeBytes,
                            .op = event.op,
                            .privateFreeBytes = privateFreeBytes(),
                            .pendingBytes = pendingBytes()};
        if (m_history.hasFinalState)
            failure.reservedFreeBytes = std::max<std::int64_t>(m_reserved.bytes() - m_live.bytes(), 0);
        if (m_failuresToCome-- <= kMostExamined && m_history.hasFinalState) {
            std::map<Address, std::int64_t> taken = m_live.sizesInOrder();
            taken.merge(m_pending.sizesInOrder());
            failure.largestFreeBlockBytes = m_reserved.largestFreeBlock(taken);
        }
        record(0);
        m_ledger.recordFailure(failure);
    }

    /// Frees and allocates whatever it takes to arrive at the snapshot's final blocks. The history may have been
    /// stopped before the snapshot was taken.
    void endInFinalState()
    {
        std::map<Address, std::int64_t> surplus = m_live.sizesInOrder();
        std::vector<Block> lacking;
        for (const Block& block : m_history.blocks) {
            if (surplus.erase(block.address) == 0)
                lacking.push_back(block);
        }
        if (!surplus.empty() || !lacking.empty()) {
            m_builder.notes().add(
                "the allocator's history does not lead to its final blocks, so the difference is put at its end");
            ++m_now;
        }
        for (const auto& entry : surplus)
            free(entry.first, false);
        for (const Block& block : lacking)
            allocate(block);
        for (const Block& block : m_history.pendingBlocks)
            m_pending.add(block.address, held(block));
        trackUnavailable();
    }

    const AllocatorHistory& m_history;
    ProfileBuilder& m_builder;
    MemoryLedger m_ledger;
    Ticks m_now;
    ReservedRanges m_reserved;
    BlockSet m_live;
    BlockSet m_pending;
    AllocatorFacts m_facts;
    /// Holds the positions in `m_facts.earlierBlocks` of those that are still in use, by their addresses.
    absl::flat_hash_map<Address, std::size_t> m_earlierPositions;
    std::int64_t m_failuresToCome;
    /// Without this, the snapshot does not say when a release completes, and each is taken to do so at once.
    bool m_recordsCompletion;
};

} // namespace

void replay(AllocatorHistory history, DeviceId device, Ticks start, bool hasTimes, ProfileBuilder& builder)
{
    Replayer(history, device, start, builder).run(hasTimes);
}

} // namespace opscope
