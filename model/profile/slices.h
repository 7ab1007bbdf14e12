#pragma once

#include "base/shared.h"
#include "base/sparse_column.h"
#include "profile/ids.h"
#include "profile/work_kind.h"

#include <array>
#include <span>

namespace opscope {

/// Which of tfprof's sums a run adds to. The last two add to none, and are only drawn.
enum class SliceKind : std::uint8_t { Cpu, Accelerator, Drawn, PythonFrame };

/// One slice on the timeline, as a reader adds it. For the first two kinds it is one execution of an op.
struct Slice {
    Ticks start = 0;
    Ticks duration = 0;
    /// The part of the duration that counts towards the op.
    Ticks self = 0;
    LaneId lane;
    /// May be none for a run that is only drawn.
    OpId op;
    StepId step;
    /// What the producer called the slice, such as a kernel's name. None means the op's full name.
    StringId name;
    DetailsId details;
    ArgumentsId arguments;
    SliceKind kind = SliceKind::Drawn;
    /// Whether it adds 1 to the op's run count. A kernel does not when its launching op already has.
    bool counted = false;
};

/// The fields of `Slice` as columns, and three more that the passes fill.
struct Slices {
    Shared<Column<SliceId, Ticks>> start;
    Shared<Column<SliceId, Ticks>> duration;
    Shared<Column<SliceId, Ticks>> self;
    Shared<Column<SliceId, LaneId>> lane;
    Shared<Column<SliceId, OpId>> op;
    /// A profile with other steps shares every column but this one.
    Column<SliceId, StepId> step;
    Shared<Column<SliceId, StringId>> name;
    Shared<SparseColumn<SliceId, DetailsId>> details;
    Shared<SparseColumn<SliceId, ArgumentsId>> arguments;
    Shared<Column<SliceId, SliceKind>> kind;
    Shared<Column<SliceId, std::uint8_t>> counted;

    /// The innermost op, call or annotation around the run on its thread. Python frames are nobody's parent, since they
    /// may overlap ops without nesting.
    Shared<SparseColumn<SliceId, SliceId>> parent;
    /// For an accelerator's work, the host run that started it, if that was recorded.
    Shared<SparseColumn<SliceId, SliceId>> launcher;
    Shared<Column<SliceId, WorkKind>> work;

    std::size_t size() const { return start.size(); }
    IdRange<SliceId> ids() const { return start.ids(); }
    Ticks end(SliceId slice) const { return start[slice] + duration[slice]; }
    bool isSummed(SliceId slice) const
    {
        return kind[slice] == SliceKind::Cpu || kind[slice] == SliceKind::Accelerator;
    }
    /// These two say whether any run is of a kind, once `findPresentKinds` has looked.
    bool any(SliceKind wanted) const { return m_presentKinds[static_cast<std::size_t>(wanted)]; }
    bool any(WorkKind wanted) const { return m_presentWork[static_cast<std::size_t>(wanted)]; }
    void findPresentKinds();
    /// The runs from `first` on must be sorted.
    IdRange<SliceId> onLane(LaneId id, std::uint32_t first = 0) const;
    /// The last run of `range` that starts at or before `time`, if there is one. The range must be sorted by start.
    SliceId lastStartedBy(IdRange<SliceId> range, Ticks time) const;

    SliceId add(const Slice& slice);
    void reserve(std::size_t count);

    /// Sorts the runs from `first` on by lane, then start, then longer first, then arrival.
    /// Returns the former id of each of those runs, or nothing if they were in order.
    std::vector<SliceId> sortFrom(std::uint32_t first);

private:
    using KindSet = std::array<bool, 256>;

    KindSet m_presentKinds{};
    KindSet m_presentWork{};
};

/// Moves `column[order[i]]` to position `first + i`.
template <class Value>
void reorder(std::vector<Value>& column, std::size_t first, std::span<const SliceId> order)
{
    std::vector<Value> moved(order.size());
    for (std::size_t i = 0; i < order.size(); ++i)
        moved[i] = column[order[i].index];
    std::copy(moved.begin(), moved.end(), column.begin() + static_cast<std::ptrdiff_t>(first));
}

template <class Value>
void reorder(SparseColumn<SliceId, Value>& column, std::size_t first, std::span<const SliceId> order)
{
    if (column.isUnused())
        return;
    std::vector<Value> moved(order.size());
    for (std::size_t i = 0; i < order.size(); ++i)
        moved[i] = column[order[i]];
    column.clearFrom(SliceId(first));
    for (std::size_t i = 0; i < order.size(); ++i)
        column.set(SliceId(first + i), moved[i]);
}

/// A value for each run of a range, such as the slices of one file.
template <class Value>
class PerSlice {
public:
    explicit PerSlice(IdRange<SliceId> slices) : m_first(slices.first), m_values(slices.size()) {}

    Value& operator[](SliceId slice) { return m_values[slice.index - m_first]; }
    const Value& operator[](SliceId slice) const { return m_values[slice.index - m_first]; }

private:
    std::uint32_t m_first;
    std::vector<Value> m_values;
};

} // namespace opscope
