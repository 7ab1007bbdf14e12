#include "query/figures/wall_figures.h"

#include "query/figures/live_memory.h"
#include "query/figures/op_figures.h"
#include "schedule/call_tree.h"

#include <absl/container/flat_hash_map.h>
#include <cmath>

namespace opscope {

void addOwnerlessRows(TreeBuilder& builder)
{
    for (const std::string_view name : {kPythonRow, kWaitingRow, kBeforeRecordingRow, kOutsideOpsRow})
        builder.add({.parent = ViewTree::root(), .label = builder.label(name), .needsTime = true});
}

OwnerPlaces::OwnerPlaces(const MeasuredTree& measured, const Progress& progress)
    : m_measured(measured), m_slices(measured.index->profile().slices),
      m_nodeOfOp(measured.index->profile().ops.size()), m_slicePlaces(measured),
      m_countsHost(measured.index->profile().ranks.size(), measured.accounting->passesAll())
{
    const Profile& profile = measured.index->profile();
    const ViewTree& tree = *measured.tree;
    if (!tree.nodeOfStack.empty())
        m_calls = &callTreeOf(*measured.index, progress);
    for (const Device& device : profile.devices) {
        if (device.role == DeviceRole::Host && measured.accounting->matchesDevice(profile.strings[device.name]))
            m_countsHost[device.rank] = true;
    }
    for (NodeId row(1); row.index < tree.nodes.size(); row = NodeId(tree.nodes[row].end)) {
        const std::string_view label = tree.labels[tree.nodes[row].label];
        if (label == kPythonRow)
            m_pythonRow = row;
        else if (label == kWaitingRow)
            m_waitingRow = row;
        for (const OpId op : measured.view->isList() ? tree.membersOf(row) : std::span<const OpId>())
            m_nodeOfOp[op] = row;
    }
}

NodeId OwnerPlaces::of(const Owner& owner, RankId rank) const
{
    const bool isCounted = owner.slice ? m_measured.accounting->counts(m_slices.op[owner.slice]) : m_countsHost[rank];
    if (!isCounted)
        return {};
    if (owner.frame && m_calls != nullptr)
        return m_measured.tree->nodeOfStack[m_calls->stackOf(owner.frame)];
    if (!owner.slice)
        return owner.frame || owner.activity != Activity::Waiting ? m_pythonRow : m_waitingRow;

    if (m_measured.view->splitsOps()) {
        // A view whose rows are slices has no rows for the other slices of an op.
        return m_slicePlaces[owner.slice] ? m_slicePlaces[owner.slice] : ViewTree::root();
    }
    // The path through one step may run through an op of the next, which is in none of this period's groups.
    if (const NodeId node = m_slicePlaces[owner.slice])
        return node;
    return m_nodeOfOp[m_slices.op[owner.slice]] ? m_nodeOfOp[m_slices.op[owner.slice]] : ViewTree::root();
}

bool OwnerPlaces::countsAllRanks() const
{
    const Profile& profile = m_measured.index->profile();
    Column<RankId, bool> isLeftOut(profile.ranks.size());
    for (const Lane& lane : profile.lanes)
        isLeftOut[profile.devices[lane.device].rank] = !m_countsHost[profile.devices[lane.device].rank];
    for (const Lane& lane : profile.lanes) {
        const RankId rank = profile.devices[lane.device].rank;
        for (SliceId slice(lane.slices.first); isLeftOut[rank] && slice.index < lane.slices.last; ++slice.index)
            isLeftOut[rank] = !m_slices.isSummed(slice) || !m_measured.accounting->counts(m_slices.op[slice]);
    }
    return std::find(isLeftOut.begin(), isLeftOut.end(), true) == isLeftOut.end();
}

const CriticalPath& OwnerPlaces::path(const Progress& progress) const
{
    // Whoever counts only some ranks asks what those do with their time, which a path through the others cannot say.
    return criticalPathOf(*m_measured.index, progress, countsAllRanks() ? PathThrough::WholeJob : PathThrough::OwnRank);
}

Column<NodeId, double> measureWallTime(MeasuredTree& measured, const Period& period, const Progress& progress)
{
    const ProfileIndex& index = *measured.index;
    const Profile& profile = index.profile();
    const bool hasTimes = recordsFigure(index, Figure::Time);
    Column<NodeId, double> micros(measured.tree->nodes.size(), hasTimes ? 0 : NAN);
    if (!hasTimes)
        return micros;

    const OwnerPlaces places(measured, progress);
    const CriticalPath& path = places.path(progress);
    // Ticks are added up while they are whole numbers, so that the rows add up to the step with no rounding.
    int countedRanks = 0;
    for (const RankCoverage& rank : coverageOf(profile, period)) {
        const bool isMean = period.choice().isMean();
        const double stepCount = isMean ? static_cast<double>(rank.stepCount()) : 1;
        absl::flat_hash_map<NodeId, Ticks> ticksOfNode;
        forEachSegmentIn(path, rank.rank, rank.windows(), [&](const PathSegment& segment, Ticks ticks) {
            progress.check();
            if (const NodeId node = places.of(segment.owner, rank.rank))
                ticksOfNode[node] += ticks;
        });
        for (const auto& [node, ticks] : ticksOfNode)
            micros[node] += profile.micros(ticks) / stepCount;
        if (!ticksOfNode.empty())
            ++countedRanks;
    }

    for (const NodeId node : micros.ids()) {
        if (micros[node] == 0)
            continue;
        micros[node] /= countedRanks;
        measured.accounted[node] = 1;
        if (const NodeId row = measured.tree->nodes[node].parent; row && measured.view->isList())
            measured.accounted[row] = 1;
    }
    return micros;
}

} // namespace opscope
