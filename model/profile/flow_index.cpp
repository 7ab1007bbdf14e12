#include "profile/flow_index.h"

#include "base/input_limits.h"

#include <algorithm>

namespace opscope {
namespace {

/// Stable, by one end of the arrow.
std::vector<Flow> sortedBy(const std::vector<Flow>& flows, RunId Flow::*end, std::size_t runCount)
{
    const auto forEach = [&](auto add) {
        for (const Flow& flow : flows)
            add(flow.*end, flow);
    };
    return Groups<RunId, Flow>(flows.empty() ? 0 : runCount, forEach).all();
}

std::span<const Flow> withEnd(const std::vector<Flow>& sorted, RunId Flow::*end, RunId run)
{
    const auto isEarlier = [&](const Flow& flow) { return flow.*end < run; };
    const auto isWanted = [&](const Flow& flow) { return flow.*end == run; };
    const auto first = std::partition_point(sorted.begin(), sorted.end(), isEarlier);
    const auto last = std::partition_point(first, sorted.end(), isWanted);
    return {first, last};
}

void addLaunchArrows(const Profile& profile, std::vector<Flow>& flows)
{
    for (const Lane& lane : profile.lanes) {
        // In a pool the launcher is the host's record of the same op, and tensors lead to both.
        if (!lane.nests)
            continue;
        for (const RunId run : lane.runs) {
            if (const RunId launcher = profile.runs.launcher[run])
                flows.push_back({launcher, run, FlowKind::Launch});
        }
    }
}

/// Both lists of runs are sorted by start.
void addArrowsBetween(const Runs& runs, std::span<const RunId> producerRuns, std::span<const RunId> consumerRuns,
                      std::vector<Flow>& flows)
{
    auto firstLater = producerRuns.begin();
    for (const RunId target : consumerRuns) {
        const auto startsNoLater = [&](RunId source) { return runs.start[source] <= runs.start[target]; };
        firstLater = std::partition_point(firstLater, producerRuns.end(), startsNoLater);
        if (firstLater == producerRuns.begin())
            continue;
        const RunId source = *(firstLater - 1);
        if (runs.step[source] == runs.step[target])
            flows.push_back({source, target, FlowKind::Tensor});
    }
}

void addTensorArrows(const Profile& profile, const RunsByOp& runsByOp, std::vector<Flow>& flows)
{
    // An op that takes several outputs of one producer gets one arrow for them all.
    Column<OpId, OpId> lastConsumer(profile.ops.size());
    for (const OpId consumer : profile.ops.ids()) {
        for (const Input& input : profile.inputsOf(consumer)) {
            const OpId producer = input.producer;
            if (!producer || producer == consumer || lastConsumer[producer] == consumer)
                continue;
            lastConsumer[producer] = consumer;
            addArrowsBetween(profile.runs, runsByOp[producer], runsByOp[consumer], flows);
        }
    }
}

} // namespace

RunsByOp::RunsByOp(const Profile& profile)
    : Groups(profile.ops.size(), [&runs = profile.runs](auto add) {
          for (const RunId run : runs.ids()) {
              if (runs.isSummed(run))
                  add(runs.op[run], run);
          }
      })
{
    const auto earlier = [&](RunId a, RunId b) {
        return std::pair(profile.runs.start[a], a.index) < std::pair(profile.runs.start[b], b.index);
    };
    for (const OpId op : profile.ops.ids()) {
        const std::span runs = (*this)[op];
        if (!std::is_sorted(runs.begin(), runs.end(), earlier))
            std::sort(runs.begin(), runs.end(), earlier);
    }
}

FlowIndex::FlowIndex(const Profile& profile, const RunsByOp& runsByOp)
{
    std::vector<Flow> flows = *profile.flows;
    addLaunchArrows(profile, flows);
    if (!profile.hasTooManyArrows)
        addTensorArrows(profile, runsByOp, flows);
    m_byTarget = sortedBy(flows, &Flow::to, profile.runs.size());
    m_bySource = sortedBy(m_byTarget, &Flow::from, profile.runs.size());
}

std::span<const Flow> FlowIndex::into(RunId run) const
{
    return withEnd(m_byTarget, &Flow::to, run);
}

std::span<const Flow> FlowIndex::outOf(RunId run) const
{
    return withEnd(m_bySource, &Flow::from, run);
}

Ticks departure(const Runs& runs, const Flow& flow)
{
    return std::max(runs.start[flow.from], std::min(runs.end(flow.from), runs.start[flow.to]));
}

const RunsByOp& runsByOpOf(const ProfileIndex& index)
{
    return index.cached<RunsByOp>([&] { return RunsByOp(index.profile()); });
}

const FlowIndex& flowsOf(const ProfileIndex& index)
{
    return index.cached<FlowIndex>([&] { return FlowIndex(index.profile(), runsByOpOf(index)); });
}

} // namespace opscope
