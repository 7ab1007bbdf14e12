#include "diagnosis/findings/collective_changes.h"

namespace opscope {

CollectiveChanges::CollectiveChanges(const Inspection& inspection,
                                     const std::function<double(const Job::Call&)>& savedMicros)
    : m_inspection(inspection)
{
    for (const Job::Call& call : jobOf(*inspection.summary.index).calls) {
        if (const double saved = savedMicros(call); saved > 0)
            m_factors[call.slice.index] = static_cast<float>(std::max(0.0, 1 - saved / call.micros));
    }
}

PieceTest CollectiveChanges::test() const
{
    return [this](PieceId piece) {
        const Owner& owner = m_inspection.ownerOf(piece);
        return owner.activity == Activity::Communication && m_factors.contains(owner.slice.index);
    };
}

Scenario CollectiveChanges::scenario() const
{
    Scenario shorter = m_inspection.unchanged();
    const PieceTest isChanged = test();
    for (const PieceId piece : m_inspection.graph.pieces.ids()) {
        if (isChanged(piece))
            shorter.factors[piece] = m_factors.at(m_inspection.ownerOf(piece).slice.index);
    }
    return shorter;
}

} // namespace opscope
