#include "profile/reserved_ranges.h"

#include "base/input_limits.h"

#include <algorithm>
#include <limits>

namespace opscope {

Address ReservedRange::end() const
{
    return address + std::min(static_cast<Address>(bytes), std::numeric_limits<Address>::max() - address);
}

void ReservedRanges::count(const ReservedRange& range, int direction)
{
    limits::addBytes(m_bytes, direction * range.bytes);
    m_privateBytes += range.isPrivate ? direction * range.bytes : 0;
}

void ReservedRanges::add(ReservedRange range)
{
    range.bytes = static_cast<std::int64_t>(range.end() - range.address);
    if (range.bytes == 0)
        return;
    remove(range);
    m_ranges[range.address] = range;
    count(range, 1);
    joinAt(range.end());
    joinAt(range.address);
}

void ReservedRanges::remove(const ReservedRange& range)
{
    splitAt(range.address);
    splitAt(range.end());
    for (auto part = m_ranges.lower_bound(range.address); part != m_ranges.end() && part->first < range.end();
         part = m_ranges.erase(part))
        count(part->second, -1);
}

const ReservedRange* ReservedRanges::around(Address address) const
{
    const auto after = m_ranges.upper_bound(address);
    return after != m_ranges.begin() && std::prev(after)->second.end() > address ? &std::prev(after)->second : nullptr;
}

void ReservedRanges::splitAt(Address address)
{
    const ReservedRange* whole = around(address);
    if (whole == nullptr || whole->address == address)
        return;
    ReservedRange upper = *whole;
    upper.address = address;
    upper.bytes = static_cast<std::int64_t>(whole->end() - address);
    m_ranges[whole->address].bytes -= upper.bytes;
    m_ranges[address] = upper;
}

void ReservedRanges::joinAt(Address address)
{
    const auto upper = m_ranges.find(address);
    if (upper == m_ranges.end() || upper == m_ranges.begin())
        return;
    ReservedRange& lower = std::prev(upper)->second;
    if (lower.end() == address && lower.isExpandable && upper->second.isExpandable &&
        lower.isPrivate == upper->second.isPrivate) {
        lower.bytes += upper->second.bytes;
        m_ranges.erase(upper);
    }
}

std::int64_t ReservedRanges::largestFreeBlock(const std::map<Address, std::int64_t>& taken) const
{
    constexpr std::int64_t kGrainBytes = 512;
    Address largest = 0;
    for (const auto& [start, range] : m_ranges) {
        if (range.isPrivate)
            continue;
        Address firstFree = start;
        const auto freeUpTo = [&](Address end) { largest = std::max(largest, end - std::min(firstFree, end)); };
        for (auto block = taken.lower_bound(start); block != taken.end() && block->first < range.end(); ++block) {
            freeUpTo(block->first);
            const ReservedRange rounded{block->first, (block->second + kGrainBytes - 1) / kGrainBytes * kGrainBytes};
            firstFree = std::max(firstFree, rounded.end());
        }
        freeUpTo(range.end());
    }
    return static_cast<std::int64_t>(largest);
}

} // namespace opscope
