#pragma once

#include "diagnosis/findings/inspection.h"

namespace opscope {

/// Adds to an inspection what the findings of earlier rules account for. A rule that takes this runs in its turn. A
/// rule that takes only an `Inspection` cannot see it, and so runs beside the others.
class PlanSoFar : public Inspection {
public:
    using Inspection::Inspection;

    /// Holds the kinds of the findings that earlier rules have made.
    std::set<std::string> reportedKinds;

    /// Says whether an earlier finding accounts for the piece.
    bool isExplained(PieceId piece) const { return m_explained.factors[piece] == 0; }
    void markExplained(const PieceTest& test)
    {
        m_explained = scaled(m_explained, test, 0);
        m_explainedMicros.reset();
    }
    /// Says whether an earlier finding would change the kernel.
    bool isClaimed(SliceId kernel) const { return kernel.index < m_isClaimed.size() && m_isClaimed[kernel]; }
    void claim(SliceId kernel) { m_isClaimed.grownTo(kernel) = true; }

    /// Returns what `scenario` saves once the work that earlier findings explain is gone. `aloneMicros` is what it
    /// saves by itself.
    double savingOnceExplained(Scenario scenario, double aloneMicros) const
    {
        if (!m_explainedMicros)
            m_explainedMicros = savingOf(m_explained);
        if (*m_explainedMicros == 0)
            return aloneMicros;
        scenario.add(m_explained);
        return savingOf(scenario) - *m_explainedMicros;
    }

private:
    Column<SliceId, bool> m_isClaimed;
    Scenario m_explained = unchanged();
    /// Caches the saving of `m_explained`. It is none from a change of that scenario until it is next asked for.
    mutable std::optional<double> m_explainedMicros = 0;
};

} // namespace opscope
