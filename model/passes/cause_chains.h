#pragma once

#include "passes/slice_relations.h"

namespace opscope {

/// Leads from each slice to what it follows from: a stated cause, else its launcher, else its parent. A kernel's chain
/// so runs through its launch call and its op to the step around them, even across a thread pool.
class CauseChains {
public:
    /// The runs must have their parents and launchers.
    CauseChains(const Slices& slices, const SliceRelations& relations);

    /// For each slice, the first one on its chain, itself included, that passes `test`. Takes linear time in all.
    PerSlice<SliceId> firstWhere(const std::function<bool(SliceId)>& test) const;

private:
    SliceId causeOf(SliceId slice) const;

    const Slices& m_slices;
    IdRange<SliceId> m_range;
    /// A slice that is stated to follow from nothing has itself here.
    SparseColumn<SliceId, SliceId> m_statedCauses;
};

} // namespace opscope
