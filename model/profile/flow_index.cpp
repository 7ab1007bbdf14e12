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
    const auto first = std::partition_point(sorted.begin(), sorted.end(), [&](const Flow& f) { return f.*end < run; });
    return {first, std::partition_point(first, sorted.end(), [&](const Flow& f) { return f.*end == run; })};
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
        if (const std::span runs = (*this)[op]; !std::is_sorted(runs.begin(), runs.end(), earlier))
            std::sort(runs.begin(), runs.end(), earlier);
    }
}

FlowIndex::FlowIndex(const Profile& profile, const RunsByOp& runsByOp)
{
    const Runs& runs = profile.runs;
    std::vector<Flow> flows = profile.flows;
    Column<OpId, OpId> lastConsumer(profile.ops.size());
    for (const OpId consumer : hasTooManyArrows(profile) ? IdRange<OpId>() : profile.ops.ids()) {
        for (const Input& input : profile.inputsOf(consumer)) {
            if (!input.producer || input.producer == consumer ||
                std::exchange(lastConsumer[input.producer], consumer) == consumer)
                continue;
            const auto candidates = runsByOp[input.producer];
            auto next = candidates.begin();
            for (const RunId run : runsByOp[consumer]) {
                next = std::partition_point(next, candidates.end(),
                                            [&](RunId other) { return runs.start[other] <= runs.start[run]; });
                if (next != candidates.begin() && runs.step[*(next - 1)] == runs.step[run])
                    flows.push_back({*(next - 1), run, FlowKind::Tensor});
            }
        }
    }
    m_byTarget = sortedBy(flows, &Flow::to, runs.size());
    m_bySource = sortedBy(m_byTarget, &Flow::from, runs.size());
}

std::span<const Flow> FlowIndex::into(RunId run) const
{
    return withEnd(m_byTarget, &Flow::to, run);
}

std::span<const Flow> FlowIndex::outOf(RunId run) const
{
    return withEnd(m_bySource, &Flow::from, run);
}

bool hasTooManyArrows(const Profile& profile)
{
    std::uint64_t arrows = 0;
    for (const RunId run : profile.inputs.empty() ? IdRange<RunId>() : profile.runs.ids())
        arrows += profile.runs.isSummed(run) ? profile.ops[profile.runs.op[run]].inputCount : 0;
    return arrows > limits::kArrows + limits::kArrowsPerRun * profile.runs.size();
}

Ticks departure(const Runs& runs, const Flow& flow)
{
    return std::max(runs.start[flow.from], std::min(runs.end(flow.from), runs.start[flow.to]));
}

} // namespace opscope
