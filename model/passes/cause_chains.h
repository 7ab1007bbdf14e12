#pragma once

#include "passes/clues.h"

namespace opscope {

/// Leads from each slice to what it follows from: a stated cause, else its launcher, else its parent. A kernel's chain
/// so runs through its launch call and its op to the step around them, even across a thread pool.
class CauseChains {
public:
    /// The runs must have their parents and launchers.
    CauseChains(const Runs& runs, const Clues& clues);

    /// For each slice, the first one on its chain, itself included, that passes `test`. Takes linear time in all.
    PerRun<RunId> firstWhere(const std::function<bool(RunId)>& test) const;

private:
    RunId causeOf(RunId run) const;

    const Runs& m_runs;
    IdRange<RunId> m_slices;
    /// A slice that is stated to follow from nothing has itself here.
    SparseColumn<RunId, RunId> m_statedCauses;
};

} // namespace opscope
