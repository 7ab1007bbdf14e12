#include "memory/segment_map.h"

#include <fmt/format.h>

namespace opscope {
namespace {

ReservedRanges rangesAt(const AllocatorFacts& facts, Ticks time)
{
    ReservedRanges reserved;
    for (const AllocatorFacts::Change& change : facts.changes) {
        if (change.time > time)
            break;
        // A release in the very microsecond of the moment may come after it, and would leave blocks with no segment.
        if (!change.isRelease)
            reserved.add(change.range);
        else if (change.time < time)
            reserved.remove(change.range);
    }
    return reserved;
}

} // namespace

bool SegmentMap::isKnownFor(const Pool& pool)
{
    return pool.counter().allocator && pool.counter().reserved && !pool.counter().allocator->changes.empty();
}

SegmentMap::SegmentMap(const Pool& pool, Moment moment)
{
    const std::optional<AllocatorFacts>& facts = pool.counter().allocator;
    if (!facts)
        return;
    const ReservedRanges reserved = rangesAt(*facts, pool.timeOf(moment));
    std::map<Address, Segment> byAddress;
    for (const auto& [address, range] : reserved.byAddress())
        byAddress[address].range = range;

    const auto place = [&](const Allocation& block) {
        const auto address = static_cast<Address>(block.address.value_or(0));
        const ReservedRange* range = block.address ? reserved.around(address) : nullptr;
        if (range == nullptr)
            return;
        Segment& segment = byAddress[range->address];
        const auto offsetBytes = static_cast<std::int64_t>(address - range->address);
        const std::int64_t bytes =
            std::min({block.bytes, range->bytes - offsetBytes, range->bytes - segment.usedBytes});
        segment.blocks.push_back({offsetBytes, bytes, block.op});
        segment.usedBytes += bytes;
    };
    for (const std::uint32_t position : pool.aliveAt(moment))
        place(pool.counter().allocations[position]);
    for (const Allocation& block : facts->earlierBlocks) {
        if (block.death > pool.timeOf(moment))
            place(block);
    }

    for (auto& [address, segment] : byAddress) {
        std::ranges::sort(segment.blocks, {}, &Block::offsetBytes);
        segments.push_back(std::move(segment));
    }
    std::ranges::stable_sort(segments, std::greater(), [](const Segment& each) { return each.range.bytes; });
}

std::string SegmentMap::describe() const
{
    double reservedBytes = 0;
    double usedBytes = 0;
    for (const Segment& segment : segments) {
        reservedBytes += static_cast<double>(segment.range.bytes);
        usedBytes += static_cast<double>(segment.usedBytes);
    }
    return fmt::format("{} reserved in {}, of which {} is not in use", units::roundBytes(reservedBytes),
                       units::counted(std::ssize(segments), "segment"), units::roundBytes(reservedBytes - usedBytes));
}

} // namespace opscope
