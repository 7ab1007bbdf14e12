#include "query/profile_index.h"
#include "costs/cost_index.h"
#include "memory/pool.h"
#include "query/cost_figures.h"
#include "query/job/job.h"
#include "schedule/call_tree.h"
#include "schedule/critical_path.h"

namespace opscope {

std::shared_ptr<const ViewTree> ProfileIndex::tree(const std::string& key, const std::function<ViewTree()>& build) const
{
    const std::lock_guard lock(m_treesMutex);
    std::shared_ptr<const ViewTree>& tree = m_trees[key];
    if (!tree)
        tree = std::make_shared<const ViewTree>(build());
    return tree;
}

std::shared_ptr<const FigureTable<OpId>> ProfileIndex::opFigures(const Period& period) const
{
    const std::lock_guard lock(m_figuresMutex);
    auto& newest = m_recentFigures[0];
    if (newest.first != period.key())
        std::swap(newest, m_recentFigures[1]);
    if (newest.first != period.key()) {
        FigureTable<OpId> figures = measureOps(profile(), period);
        addFlopsToOps(*this, period, figures);
        newest = {period.key(), std::make_shared<const FigureTable<OpId>>(std::move(figures))};
    }
    return newest.second;
}

TreeSums ProfileIndex::sums(const SumsKey& key, const std::function<TreeSums()>& build) const
{
    const std::lock_guard lock(m_sumsMutex);
    std::pair<SumsKey, TreeSums>& recent = m_recentSums[key.view];
    if (recent.first != key)
        recent = {key, build()};
    return recent.second;
}

ProfileIndex::RecordedFigures::RecordedFigures(const ProfileIndex& index)
{
    const Profile& profile = index.profile();
    const auto add = [&](Figure figure, bool isThere) {
        bool& known = has[static_cast<std::size_t>(figure)];
        known = known || isThere;
    };
    add(Figure::Flops, CostIndex::hasFlopsOfRuns(profile) && index.costs().hasFlops);
    add(Figure::CpuTime, profile.runs.any(RunKind::Cpu));
    add(Figure::AcceleratorTime, profile.runs.any(RunKind::Accelerator));
    for (const Figure figure : {Figure::Time, Figure::Runs})
        add(figure, profile.runs.any(RunKind::Cpu) || profile.runs.any(RunKind::Accelerator));
    for (const auto& digest : profile.digests) {
        for (const Figure figure : {Figure::Time, Figure::AcceleratorTime, Figure::Runs, Figure::Ops})
            add(figure, true);
        for (const KernelDigest& kernel : digest->kernels)
            add(Figure::Flops, std::ranges::any_of(kernel.steps, [](const auto& step) { return step.flops > 0; }));
    }
    for (const OpRecord& record : profile.opRecords) {
        add(Figure::Runs, record.runs != 0);
        add(Figure::RequestedBytes, record.requestedBytes != 0);
        add(Figure::PeakBytes, record.peakBytes != 0);
        add(Figure::ResidualBytes, record.residualBytes != 0);
        add(Figure::OutputBytes, record.outputBytes != 0);
    }
    for (const Op& op : profile.ops) {
        add(Figure::Ops, true);
        add(Figure::Parameters, op.parameters != 0);
        add(Figure::Flops, op.flopsPerRun != 0);
    }
}

bool ProfileIndex::records(Figure figure) const
{
    return m_recorded.get(*this).has[static_cast<std::size_t>(figure)];
}

const NameOrder& ProfileIndex::nameOrder(const Progress& progress) const
{
    return m_order.get(profile(), progress);
}

const CallTree& ProfileIndex::callTree(const Progress& progress) const
{
    return m_callTree.get(profile(), progress);
}

const DependencyGraph& ProfileIndex::dependencies(const Progress& progress) const
{
    const auto lazyFlows = [this]() -> const FlowIndex& { return flows(); };
    return m_dependencies.get(profile(), lazyFlows, progress);
}

const CriticalPath& ProfileIndex::criticalPath(const Progress& progress) const
{
    return m_criticalPath.get(profile(), dependencies(progress), progress);
}

const CostIndex& ProfileIndex::costs() const
{
    return m_costs.get(profile());
}

const Job& ProfileIndex::job() const
{
    return m_job.get(profile(), Period(profile(), {StepChoice::Kind::All}));
}

const Pools& ProfileIndex::pools() const
{
    return m_pools.get(profile());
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
