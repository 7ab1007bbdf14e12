#pragma once

#include "costs/roofs.h"
#include "diagnosis/findings/inspection.h"

namespace opscope {

/// The kernels that a rule would make faster, and what that would gain.
class KernelChanges {
public:
    explicit KernelChanges(const Inspection& inspection) : m_inspection(inspection) {}

    /// A factor of 1 or more still counts the kernel as part of the cause.
    void scale(SliceId kernel, double factor);
    /// All the kernels of one op.
    void scale(CostedId op, double factor);
    /// Whether the op's kernels were timed, and no earlier finding has claimed them.
    bool isOpen(CostedId op) const;
    bool isOpen(SliceId kernel) const { return !m_inspection.isClaimed(kernel); }

    /// The wall time that the kernels own, in each step.
    double wallMicros() const { return m_factors.empty() ? 0 : m_inspection.wallMicrosOf(test()); }
    bool owns(double shareOfStep) const { return m_inspection.shareOfStep(wallMicros()) >= shareOfStep; }
    /// Fills in the function and the saving, and keeps later rules from claiming the same kernels.
    std::vector<Finding> complete(Finding finding) const;

private:
    PieceTest test() const;

    const Inspection& m_inspection;
    /// NaN for a kernel that is left alone. It is empty while all are.
    Column<SliceId, float> m_factors;
};

/// The op view, split by shape and with its rates, for these types.
Link linkToRates(const Inspection& inspection, const std::set<StringId>& types);

} // namespace opscope
