#pragma once

#include <cstdint>
#include <map>

namespace opscope {

using Address = std::uint64_t;

/// Describes a stretch of addresses that PyTorch's allocator has taken from the driver.
struct ReservedRange {
    Address address = 0;
    std::int64_t bytes = 0;
    /// An expandable segment is mapped and unmapped in pages, and pages that touch form one range.
    bool isExpandable = false;
    /// A private pool, such as a CUDA graph's, serves no request from outside it.
    bool isPrivate = false;

    Address end() const;
};

/// Tracks the ranges that the allocator holds, and joins and splits them as it does.
class ReservedRanges {
public:
    void add(ReservedRange range);
    /// Takes out whatever lies within `range`.
    void remove(const ReservedRange& range);

    /// Returns the range that holds `address`, or null if there is none.
    const ReservedRange* around(Address address) const;
    const std::map<Address, ReservedRange>& byAddress() const { return m_ranges; }
    std::int64_t bytes() const { return m_bytes; }
    std::int64_t privateBytes() const { return m_privateBytes; }

    /// Returns the size of the largest free block outside the private pools. `taken` has the sizes of the blocks that
    /// are not free, by address. No block can lie in two ranges.
    std::int64_t largestFreeBlock(const std::map<Address, std::int64_t>& taken) const;

private:
    void splitAt(Address address);
    /// Joins the range that starts at `address` to the one that ends there, if both are pages of one segment.
    void joinAt(Address address);
    void count(const ReservedRange& range, int direction);

    std::map<Address, ReservedRange> m_ranges;
    std::int64_t m_bytes = 0;
    std::int64_t m_privateBytes = 0;
};

} // namespace opscope
