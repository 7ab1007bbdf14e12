#include "profile/flow_index.h"

#include "base/input_limits.h"

#include <algorithm>

namespace opscope {
namespace {

/// Returns the arrows sorted by the slice at one of their ends. The sort is stable.
std::vector<Flow> sortedBy(const std::vector<Flow>& flows, SliceId Flow::*end, std::size_t sliceCount)
{
    const auto forEach = [&](auto add) {
        for (const Flow& flow : flows)
            add(flow.*end, flow);
    };
    return Groups<SliceId, Flow>(flows.empty() ? 0 : sliceCount, forEach).all();
}

std::span<const Flow> withEnd(const std::vector<Flow>& sorted, SliceId Flow::*end, SliceId slice)
{
    const auto isEarlier = [&](const Flow& flow) { return flow.*end < slice; };
    const auto isWanted = [&](const Flow& flow) { return flow.*end == slice; };
    const auto first = std::partition_point(sorted.begin(), sorted.end(), isEarlier);
    const auto last = std::partition_point(first, sorted.end(), isWanted);
    return {first, last};
}

void addLaunchArrows(const Profile& profile, std::vector<Flow>& flows)
{
    for (const Lane& lane : profile.lanes) {
        // On an executor, the launcher is the host's record of the same op, and tensor arrows lead to both slices.
        if (!lane.nests)
            continue;
        for (const SliceId slice : lane.slices) {
            if (const SliceId launcher = profile.slices.launcher[slice])
                flows.push_back({launcher, slice, FlowKind::Launch});
        }
    }
}

/// Adds the tensor arrows from a producer's slices to a consumer's. Both lists must be sorted by start.
void addArrowsBetween(const Slices& slices, std::span<const SliceId> producerSlices,
                      std::span<const SliceId> consumerSlices, std::vector<Flow>& flows)
{
    auto firstLater = producerSlices.begin();
    for (const SliceId target : consumerSlices) {
        const auto startsNoLater = [&](SliceId source) { return slices.start[source] <= slices.start[target]; };
        firstLater = std::partition_point(firstLater, producerSlices.end(), startsNoLater);
        if (firstLater == producerSlices.begin())
            continue;
        const SliceId source = *(firstLater - 1);
        if (slices.step[source] == slices.step[target])
            flows.push_back({source, target, FlowKind::Tensor});
    }
}

void addTensorArrows(const Profile& profile, const SlicesByOp& slicesByOp, std::vector<Flow>& flows)
{
    // An op that takes several outputs of one producer gets one arrow for them all.
    Column<OpId, OpId> lastConsumer(profile.ops.size());
    for (const OpId consumer : profile.ops.ids()) {
        for (const Input& input : profile.inputsOf(consumer)) {
            const OpId producer = input.producer;
            if (!producer || producer == consumer || lastConsumer[producer] == consumer)
                continue;
            lastConsumer[producer] = consumer;
            addArrowsBetween(profile.slices, slicesByOp[producer], slicesByOp[consumer], flows);
        }
    }
}

} // namespace

SlicesByOp::SlicesByOp(const Profile& profile)
    : Groups(profile.ops.size(), [&slices = profile.slices](auto add) {
          for (const SliceId slice : slices.ids()) {
              if (slices.isSummed(slice))
                  add(slices.op[slice], slice);
          }
      })
{
    const auto earlier = [&](SliceId a, SliceId b) {
        return std::pair(profile.slices.start[a], a.index) < std::pair(profile.slices.start[b], b.index);
    };
    for (const OpId op : profile.ops.ids()) {
        const std::span slices = (*this)[op];
        if (!std::is_sorted(slices.begin(), slices.end(), earlier))
            std::sort(slices.begin(), slices.end(), earlier);
    }
}

FlowIndex::FlowIndex(const Profile& profile, const SlicesByOp& slicesByOp)
{
    std::vector<Flow> flows = *profile.flows;
    addLaunchArrows(profile, flows);
    if (!profile.hasTooManyArrows)
        addTensorArrows(profile, slicesByOp, flows);
    m_byTarget = sortedBy(flows, &Flow::to, profile.slices.size());
    m_bySource = sortedBy(m_byTarget, &Flow::from, profile.slices.size());
}

std::span<const Flow> FlowIndex::into(SliceId slice) const
{
    return withEnd(m_byTarget, &Flow::to, slice);
}

std::span<const Flow> FlowIndex::outOf(SliceId slice) const
{
    return withEnd(m_bySource, &Flow::from, slice);
}

Ticks departure(const Slices& slices, const Flow& flow)
{
    return std::max(slices.start[flow.from], std::min(slices.end(flow.from), slices.start[flow.to]));
}

const SlicesByOp& slicesByOpOf(const ProfileIndex& index)
{
    return index.cached<SlicesByOp>([&] { return SlicesByOp(index.profile()); });
}

const FlowIndex& flowsOf(const ProfileIndex& index)
{
    return index.cached<FlowIndex>([&] { return FlowIndex(index.profile(), slicesByOpOf(index)); });
}

} // namespace opscope
