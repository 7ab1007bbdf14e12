#pragma once

#include "costs/roofs.h"
#include "diagnosis/findings/plan_so_far.h"

namespace opscope {

/// Collects the kernels that a rule would make faster, and works out what that would save.
class KernelChanges {
public:
    explicit KernelChanges(const PlanSoFar& inspection) : m_inspection(inspection) {}

    /// Makes the kernel `factor` times as long. A factor of 1 or more leaves its length alone, but still counts the
    /// kernel as part of the cause.
    void scale(SliceId kernel, double factor);
    /// Makes all the kernels of one op `factor` times as long.
    void scale(CostedId op, double factor);
    /// Takes away the host's op that launches the kernel, which has become part of another kernel.
    void dropLaunchOf(SliceId kernel);
    /// Says whether the op's kernels were timed and no earlier finding has claimed them.
    bool isOpen(CostedId op) const;
    bool isOpen(SliceId kernel) const { return !m_inspection.isClaimed(kernel); }

    /// Returns the wall time that the scaled kernels own, in microseconds per step.
    double wallMicros() const { return m_factors.empty() ? 0 : m_inspection.wallMicrosOf(test()); }
    bool owns(double shareOfStep) const { return m_inspection.shareOfStep(wallMicros()) >= shareOfStep; }
    /// Returns `finding` with its place and its remedy filled in. The finding also claims the scaled kernels, so
    /// that later rules leave them alone.
    std::vector<Finding> complete(Finding finding) const;

private:
    PieceTest test() const;

    const PlanSoFar& m_inspection;
    /// Holds each kernel's factor, or NaN for a kernel that is left alone. It is empty until a kernel is scaled.
    Column<SliceId, float> m_factors;
    std::vector<SliceId> m_droppedOps;
};

/// Returns a link to the op view that shows these op types, split by shape and with their rates.
Link linkToRates(const Inspection& inspection, const std::set<StringId>& types);

} // namespace opscope
