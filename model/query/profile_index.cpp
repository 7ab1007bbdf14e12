#include "query/profile_index.h"

namespace opscope {

std::shared_ptr<const ViewTree> ProfileIndex::tree(View view, const Options& options) const
{
    const CodeStyle style =
        view == View::Code ? CodeStyle{options.showsSource(), options.compatTf2, options.foldLibrary, options.bottomUp}
                           : CodeStyle();
    const std::lock_guard lock(m_treesMutex);
    std::shared_ptr<const ViewTree>& tree = m_trees[{view, style}];
    if (!tree) {
        tree = std::make_shared<const ViewTree>(view == View::Op      ? buildTypeTree(profile())
                                                : view == View::Code  ? buildCodeTree(profile(), nameOrder(), style)
                                                : view == View::Scope ? buildScopeTree(profile(), nameOrder())
                                                                      : buildGraphTree(profile(), nameOrder()));
    }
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

const NameOrder& ProfileIndex::nameOrder() const
{
    return m_order.get(profile());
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
