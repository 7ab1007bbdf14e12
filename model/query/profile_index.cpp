#include "query/profile_index.h"

namespace opscope {

std::shared_ptr<const ViewTree> ProfileIndex::tree(const std::string& key, const std::function<ViewTree()>& build) const
{
    const std::lock_guard lock(m_treesMutex);
    std::shared_ptr<const ViewTree>& tree = m_trees[key];
    if (!tree)
        tree = std::make_shared<const ViewTree>(build());
    return tree;
}

std::shared_ptr<const Column<OpId, Figures>> ProfileIndex::opFigures(const Period& period) const
{
    const std::lock_guard lock(m_figuresMutex);
    auto& newest = m_recentFigures[0];
    if (newest.first != period.key())
        std::swap(newest, m_recentFigures[1]);
    if (newest.first != period.key())
        newest = {period.key(), std::make_shared<const Column<OpId, Figures>>(measureOps(profile(), period))};
    return newest.second;
}

const NameOrder& ProfileIndex::nameOrder(const Progress& progress) const
{
    return m_order.get(profile(), progress);
}

const RunsByOp& ProfileIndex::runsByOp() const
{
    return m_runsByOp.get(profile());
}

const FlowIndex& ProfileIndex::flows() const
{
    return m_flows.get(profile(), runsByOp());
}

} // namespace opscope
