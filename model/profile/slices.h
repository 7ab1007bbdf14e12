#pragma once

#include "base/shared.h"
#include "base/sparse_column.h"
#include "profile/ids.h"
#include "profile/work_kind.h"

#include <array>
#include <span>

namespace opscope {

/// Says which of tfprof's sums a slice adds to. `Drawn` and `PythonFrame` slices add to none, and are only drawn.
enum class SliceKind : std::uint8_t { Cpu, Accelerator, Drawn, PythonFrame };

/// One timed event on a lane, as a reader adds it. A `Cpu` or `Accelerator` slice is one execution of an op.
struct Slice {
    Ticks start = 0;
    Ticks duration = 0;
    /// The part of the duration that counts towards the op.
    Ticks self = 0;
    LaneId lane;
    /// The op that the slice belongs to. It may be none for a slice that is only drawn.
    OpId op;
    StepId step;
    /// What the producer called the slice, such as a kernel's name. None means the op's full name.
    StringId name;
    DetailsId details;
    ArgumentsId arguments;
    SliceKind kind = SliceKind::Drawn;
    /// Whether the slice adds 1 to the op's run count. A kernel does not when its launching op already has.
    bool counted = false;
};

/// Keeps the fields of `Slice` as columns, with further ones that are filled later.
struct Slices {
    Shared<Column<SliceId, Ticks>> start;
    Shared<Column<SliceId, Ticks>> duration;
    Shared<Column<SliceId, Ticks>> self;
    Shared<Column<SliceId, LaneId>> lane;
    Shared<Column<SliceId, OpId>> op;
    /// Each slice's step. A profile with other steps shares every column but this one.
    Column<SliceId, StepId> step;
    Shared<Column<SliceId, StringId>> name;
    Shared<SparseColumn<SliceId, DetailsId>> details;
    Shared<SparseColumn<SliceId, ArgumentsId>> arguments;
    Shared<Column<SliceId, SliceKind>> kind;
    Shared<Column<SliceId, std::uint8_t>> counted;

    /// The innermost op, call or annotation around the slice on its thread, or none. Python frames are nobody's parent,
    /// since they may overlap ops without nesting.
    Shared<SparseColumn<SliceId, SliceId>> parent;
    /// For an accelerator's work, the host's slice that started it. It is none if that was not recorded.
    Shared<SparseColumn<SliceId, SliceId>> launcher;
    Shared<Column<SliceId, WorkKind>> work;
    /// The category that the producer gave the slice. It is none unless the profile `isKeptForSql`.
    Shared<SparseColumn<SliceId, StringId>> category;
    /// The name that the file has for a slice, where opscope shows a better one. It too is kept only for SQL.
    Shared<SparseColumn<SliceId, StringId>> nameInFile;

    std::size_t size() const { return start.size(); }
    IdRange<SliceId> ids() const { return start.ids(); }
    Ticks end(SliceId slice) const { return start[slice] + duration[slice]; }
    bool isSummed(SliceId slice) const
    {
        return kind[slice] == SliceKind::Cpu || kind[slice] == SliceKind::Accelerator;
    }
    /// Both forms of `any` say whether any slice is of the wanted kind. `findPresentKinds` must have been called.
    bool any(SliceKind wanted) const { return m_presentKinds[static_cast<std::size_t>(wanted)]; }
    bool any(WorkKind wanted) const { return m_presentWork[static_cast<std::size_t>(wanted)]; }
    void findPresentKinds();
    /// Returns the lane's slices among those from `first` on, which must be sorted.
    IdRange<SliceId> onLane(LaneId id, std::uint32_t first = 0) const;
    /// Returns the last slice of `range` that starts at or before `time`, or none. The range must be sorted by start.
    SliceId lastStartedBy(IdRange<SliceId> range, Ticks time) const;

    SliceId add(const Slice& slice);
    /// Keeps the first `count` slices. The passes must not have run on the others.
    void truncate(std::size_t count);
    void reserve(std::size_t count);

    /// Sorts the slices from `first` on by lane and then by start. Of those that start together the longer comes first,
    /// and equal ones keep their order. Returns the former id of each slice, or an empty vector if they were in order.
    std::vector<SliceId> sortFrom(std::uint32_t first);

private:
    using KindSet = std::array<bool, 256>;

    KindSet m_presentKinds{};
    KindSet m_presentWork{};
};

/// Holds a value for each slice of a range, such as the slices of one file.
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
