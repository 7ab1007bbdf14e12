#include "diagnosis/findings/kernel_changes.h"

#include "diagnosis/findings/culprits.h"
#include "diagnosis/findings/spans.h"

namespace opscope {

void KernelChanges::scale(SliceId kernel, double factor)
{
    m_factors.resize(m_inspection.profile.slices.size(), NAN);
    m_factors[kernel] = static_cast<float>(std::min(factor, 1.0));
}

void KernelChanges::scale(CostedId op, double factor)
{
    for (const CostIndex::KernelShare& share : m_inspection.costs().kernels[op])
        scale(share.kernel, factor);
}

void KernelChanges::dropLaunchOf(SliceId kernel)
{
    const Profile& profile = m_inspection.profile;
    const SliceId launch = profile.slices.launcher[kernel];
    if (!launch)
        return;
    const SliceId op = profile.slices.parent[launch];
    m_droppedOps.push_back(op && profile.hasRole(op, OpRole::Operator) ? op : launch);
}

bool KernelChanges::isOpen(CostedId op) const
{
    const CostedSlice& costed = m_inspection.costs().slices[op];
    return costed.mainKernel && costed.ticks > 0 && isOpen(costed.mainKernel);
}

PieceTest KernelChanges::test() const
{
    return [this](PieceId piece) {
        const SliceId slice = m_inspection.ownerOf(piece).slice;
        return slice && !std::isnan(m_factors[slice]) && !m_inspection.isOnHost(piece);
    };
}

std::vector<Finding> KernelChanges::complete(Finding finding) const
{
    const PieceTest isChanged = test();
    Scenario faster = m_inspection.unchanged();
    const Spans dropped(m_inspection, m_droppedOps);
    for (const PieceId piece : m_inspection.graph.pieces.ids()) {
        if (dropped.holds(piece) && !m_inspection.isExplained(piece))
            faster.factors[piece] = 0;
        if (isChanged(piece)) {
            faster.factors[piece] = m_factors[m_inspection.ownerOf(piece).slice];
            finding.remedy.claimedKernels.push_back(m_inspection.ownerOf(piece).slice);
        }
    }
    finding.place = placeOf(m_inspection, isChanged);
    finding.remedy.scenario = std::make_shared<const Scenario>(std::move(faster));
    return {finding};
}

Link linkToRates(const Inspection& inspection, const std::set<StringId>& types)
{
    return inspection.linkToTypes(types).with([](Options& options) {
        options.groupBy = Grouping::Shape;
        options.select = {"micros", "teraflops_per_s", "gb_per_s", "roofline_share"};
    });
}

} // namespace opscope
