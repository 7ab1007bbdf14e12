#pragma once

#include "passes/slice_relations.h"

namespace opscope {

/// Leads from each slice to what it follows from: a stated cause, else its launcher, else its parent. So a kernel's
/// chain goes through its launch call and its op to the step around them, even across a thread pool.
class CauseChains {
public:
    /// The slices must already have their parents and launchers.
    CauseChains(const Slices& slices, const SliceRelations& relations);

    /// Returns, for each slice, the first slice on its chain that passes `test`, or none. A chain starts with the slice
    /// itself. The whole search takes linear time.
    PerSlice<SliceId> firstWhere(const std::function<bool(SliceId)>& test) const;

private:
    SliceId causeOf(SliceId slice) const;

    const Slices& m_slices;
    IdRange<SliceId> m_range;
    /// The cause that the reader stated for each slice, if any. A slice that is stated to follow from nothing is its
    /// own cause here.
    SparseColumn<SliceId, SliceId> m_statedCauses;
};

} // namespace opscope
