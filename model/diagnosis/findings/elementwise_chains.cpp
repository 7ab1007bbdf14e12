#include "diagnosis/findings/kernel_changes.h"

#include <fmt/format.h>

namespace opscope {
namespace {

constexpr std::size_t kShortestChain = 4;
/// A fused kernel still reads the inputs and writes the result. That is taken to cost as much as this many kernels of
/// the chain.
constexpr double kPartsKept = 2;
/// A kernel that reaches less than this share of the bandwidth is limited by the cost of starting it. Another finding
/// gives the advice to fuse such kernels.
constexpr double kLeastShareOfBandwidth = 0.1;

class ChainFinder {
public:
    explicit ChainFinder(const Inspection& inspection)
        : changes(inspection), m_inspection(inspection), m_costs(inspection.costs()),
          m_roofs(inspection.profile, m_costs, inspection.summary.peaks)
    {
        for (const CostedId id : m_costs.slices.ids()) {
            // An op that launches nothing, such as a copy on the host, does not break a chain.
            if (!m_costs.slices[id].mainKernel)
                continue;
            if (!isLink(id) || !continuesChain(id))
                endChain();
            if (isLink(id))
                m_chain.push_back(id);
        }
        endChain();
    }

    KernelChanges changes;
    std::set<StringId> types;
    std::size_t longest = 0;

private:
    bool isLink(CostedId id) const
    {
        const CostedSlice& costed = m_costs.slices[id];
        const Cost& cost = m_costs.costOf(costed);
        const bool isElementwise =
            cost.family == OpFamily::Elementwise || (cost.family == OpFamily::Copy && !costed.leavesDevice);
        return isElementwise && cost.elements > 0 && changes.isOpen(id) &&
               !(m_roofs.sumsOf(costed).rooflineShare() < kLeastShareOfBandwidth);
    }

    /// Says whether the op extends the current chain. Its kernel must be the next on the stream, and must work on as
    /// many elements as the last one.
    bool continuesChain(CostedId id) const
    {
        if (m_chain.empty())
            return false;
        const CostedSlice& last = m_costs.slices[m_chain.back()];
        const CostedSlice& next = m_costs.slices[id];
        return m_costs.kernels[id].front().kernel.index == m_costs.kernels[m_chain.back()].back().kernel.index + 1 &&
               m_costs.costOf(next).elements == m_costs.costOf(last).elements;
    }

    void endChain()
    {
        if (m_chain.size() >= kShortestChain) {
            for (const CostedId id : m_chain) {
                changes.scale(id, kPartsKept / static_cast<double>(m_chain.size()));
                types.insert(m_inspection.typeOf(m_costs.slices[id].slice));
            }
            longest = std::max(longest, m_chain.size());
        }
        m_chain.clear();
    }

    const Inspection& m_inspection;
    const CostIndex& m_costs;
    Roofs m_roofs;
    std::vector<CostedId> m_chain;
};

} // namespace

std::vector<Finding> findElementwiseChains(const Inspection& inspection)
{
    if (inspection.accelerators.empty())
        return {};
    const ChainFinder chains(inspection);
    if (!chains.changes.owns(kLeastSaving))
        return {};
    return chains.changes.complete({
        .kind = "unfused_elementwise",
        .title = "Chains of elementwise kernels each pass through memory",
        .evidence = fmt::format("Chains of up to {} kernels on tensors of one size own {}.", chains.longest,
                                inspection.describeWallTime(chains.changes.wallMicros())),
        .advice = "Let torch.compile fuse them, or call a fused op such as F.gelu or F.rms_norm.",
        .link = linkToRates(inspection, chains.types),
    });
}

} // namespace opscope
