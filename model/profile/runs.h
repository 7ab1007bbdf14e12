#pragma once

#include "base/shared.h"
#include "base/sparse_column.h"
#include "profile/ids.h"
#include "profile/work_kind.h"

#include <array>
#include <span>

namespace opscope {

/// Which of tfprof's sums a run adds to. The last two add to none, and are only drawn.
enum class RunKind : std::uint8_t { Cpu, Accelerator, Drawn, PythonFrame };

/// One slice on the timeline, as a reader adds it. For the first two kinds it is one execution of an op.
struct Run {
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
    RunKind kind = RunKind::Drawn;
    /// Whether it adds 1 to the op's run count. A kernel does not when its launching op already has.
    bool counted = false;
};

/// The fields of `Run` as columns, and three more that the passes fill.
struct Runs {
    Shared<Column<RunId, Ticks>> start;
    Shared<Column<RunId, Ticks>> duration;
    Shared<Column<RunId, Ticks>> self;
    Shared<Column<RunId, LaneId>> lane;
    Shared<Column<RunId, OpId>> op;
    /// A profile with other steps shares every column but this one.
    Column<RunId, StepId> step;
    Shared<Column<RunId, StringId>> name;
    Shared<SparseColumn<RunId, DetailsId>> details;
    Shared<SparseColumn<RunId, ArgumentsId>> arguments;
    Shared<Column<RunId, RunKind>> kind;
    Shared<Column<RunId, std::uint8_t>> counted;

    /// The innermost op, call or annotation around the run on its thread. Python frames are nobody's parent, since they
    /// may overlap ops without nesting.
    Shared<SparseColumn<RunId, RunId>> parent;
    /// For an accelerator's work, the host run that started it, if that was recorded.
    Shared<SparseColumn<RunId, RunId>> launcher;
    Shared<Column<RunId, WorkKind>> work;

    std::size_t size() const { return start.size(); }
    IdRange<RunId> ids() const { return start.ids(); }
    Ticks end(RunId run) const { return start[run] + duration[run]; }
    bool isSummed(RunId run) const { return kind[run] == RunKind::Cpu || kind[run] == RunKind::Accelerator; }
    /// These two say whether any run is of a kind, once `findPresentKinds` has looked.
    bool any(RunKind wanted) const { return m_presentKinds[static_cast<std::size_t>(wanted)]; }
    bool any(WorkKind wanted) const { return m_presentWork[static_cast<std::size_t>(wanted)]; }
    void findPresentKinds();
    /// The runs from `first` on must be sorted.
    IdRange<RunId> onLane(LaneId id, std::uint32_t first = 0) const;
    /// The last run of `range` that starts at or before `time`, if there is one. The range must be sorted by start.
    RunId lastStartedBy(IdRange<RunId> range, Ticks time) const;

    RunId add(const Run& run);
    void reserve(std::size_t count);

    /// Sorts the runs from `first` on by lane, then start, then longer first, then arrival.
    /// Returns the former id of each of those runs, or nothing if they were in order.
    std::vector<RunId> sortFrom(std::uint32_t first);

private:
    using KindSet = std::array<bool, 256>;

    KindSet m_presentKinds{};
    KindSet m_presentWork{};
};

/// Moves `column[order[i]]` to position `first + i`.
template <class Value>
void reorder(std::vector<Value>& column, std::size_t first, std::span<const RunId> order)
{
    std::vector<Value> moved(order.size());
    for (std::size_t i = 0; i < order.size(); ++i)
        moved[i] = column[order[i].index];
    std::copy(moved.begin(), moved.end(), column.begin() + static_cast<std::ptrdiff_t>(first));
}

template <class Value>
void reorder(SparseColumn<RunId, Value>& column, std::size_t first, std::span<const RunId> order)
{
    if (column.isUnused())
        return;
    std::vector<Value> moved(order.size());
    for (std::size_t i = 0; i < order.size(); ++i)
        moved[i] = column[order[i]];
    column.clearFrom(RunId(first));
    for (std::size_t i = 0; i < order.size(); ++i)
        column.set(RunId(first + i), moved[i]);
}

/// A value for each run of a range, such as the slices of one file.
template <class Value>
class PerRun {
public:
    explicit PerRun(IdRange<RunId> runs) : m_first(runs.first), m_values(runs.size()) {}

    Value& operator[](RunId run) { return m_values[run.index - m_first]; }
    const Value& operator[](RunId run) const { return m_values[run.index - m_first]; }

private:
    std::uint32_t m_first;
    std::vector<Value> m_values;
};

} // namespace opscope
