#include "diagnosis/findings/collective_changes.h"

namespace opscope {

CollectiveChanges::CollectiveChanges(const Inspection& inspection,
                                     const std::function<double(const Job::Call&)>& savedMicros)
    : m_inspection(inspection)
{
    for (const Job::Call& call : jobOf(*inspection.summary.index).calls) {
        if (const double saved = savedMicros(call); saved > 0)
            m_savedMicros[call.slice.index] = saved;
    }
}

PieceTest CollectiveChanges::test() const
{
    return [this](PieceId piece) {
        const Owner& owner = m_inspection.ownerOf(piece);
        return owner.activity == Activity::Communication && m_savedMicros.contains(owner.slice.index);
    };
}

Scenario CollectiveChanges::scenario() const
{
    const PieceTest isChanged = test();
    std::vector<PieceId> changed;
    std::unordered_map<std::uint32_t, Ticks> lengthOfCall;
    for (const PieceId piece : m_inspection.graph.pieces.ids()) {
        if (isChanged(piece)) {
            changed.push_back(piece);
            lengthOfCall[m_inspection.ownerOf(piece).slice.index] += m_inspection.graph.pieces[piece].time.length();
        }
    }
    Scenario shorter = m_inspection.unchanged();
    for (const PieceId piece : changed) {
        const std::uint32_t call = m_inspection.ownerOf(piece).slice.index;
        const double savedShare = m_savedMicros.at(call) / m_inspection.profile.micros(lengthOfCall[call]);
        shorter.factors[piece] = static_cast<float>(std::max(1 - savedShare, 0.0));
    }
    return shorter;
}

} // namespace opscope
