#pragma once

#include "base/parallel.h"
#include "profile/slices.h"

#include <cstring>
#include <memory>

namespace opscope {

/// Moves the values of columns into a new order of the slices, on all cores. One buffer serves all columns, since
/// getting memory from the system takes longer than filling it.
class SliceOrder {
public:
    /// The slice that was `order[i]` gets the id `first + i`. `order` must outlive this object.
    SliceOrder(std::uint32_t first, std::span<const SliceId> order)
        : m_slices{first, first + static_cast<std::uint32_t>(order.size())}, m_order(order),
          m_buffer(new std::byte[order.size() * sizeof(Ticks)])
    {
    }

    template <class Value>
    void move(Column<SliceId, Value>& column)
    {
        gather<Value>(column);
        forEachRowOnAllCores(m_slices, [&](SliceId slice) { column[slice] = gathered<Value>(slice); });
    }

    template <class Value>
    void move(SparseColumn<SliceId, Value>& column)
    {
        if (column.isUnused())
            return;
        gather<Value>(column);
        column.clearFrom(SliceId(m_slices.first));
        column.prepareForChunks(m_slices.last);
        forEachRowOnAllCores(m_slices, [&](SliceId slice) { column.set(slice, gathered<Value>(slice)); });
    }

private:
    template <class Value, class AnyColumn>
    void gather(const AnyColumn& column)
    {
        static_assert(sizeof(Value) <= sizeof(Ticks));
        forEachRowOnAllCores(m_slices, [&](SliceId slice) {
            const std::size_t position = slice.index - m_slices.first;
            const Value value = column[m_order[position]];
            std::memcpy(&m_buffer[position * sizeof value], &value, sizeof value);
        });
    }

    template <class Value>
    Value gathered(SliceId slice) const
    {
        Value value{};
        std::memcpy(static_cast<void*>(&value), &m_buffer[(slice.index - m_slices.first) * sizeof value], sizeof value);
        return value;
    }

    IdRange<SliceId> m_slices;
    std::span<const SliceId> m_order;
    std::unique_ptr<std::byte[]> m_buffer; // NOLINT(modernize-avoid-c-arrays): A vector would be filled first.
};

} // namespace opscope
