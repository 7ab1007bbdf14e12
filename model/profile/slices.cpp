#include "profile/slices.h"

#include "base/groups.h"
#include "profile/slice_order.h"

#include <algorithm>
#include <boost/sort/spinsort/spinsort.hpp>

namespace opscope {
namespace {

/// Says whether `a` sorts before `b`, where both are slices of one lane.
bool comesEarlier(const Slices& slices, SliceId a, SliceId b)
{
    if (slices.start[a] != slices.start[b])
        return slices.start[a] < slices.start[b];
    // Of two slices that start together, the longer one holds the other.
    return slices.duration[a] > slices.duration[b];
}

bool areInOrder(const Slices& slices, IdRange<SliceId> range)
{
    for (SliceId slice(range.first + 1); slice.index < range.last; ++slice.index) {
        const SliceId previous(slice.index - 1);
        if (slices.lane[slice] == slices.lane[previous] ? comesEarlier(slices, slice, previous)
                                                        : slices.lane[slice] < slices.lane[previous])
            return false;
    }
    return true;
}

/// Rewrites `links` from position `first` on, after `order` has moved the slices that they name.
void renumber(SparseColumn<SliceId, SliceId>& links, std::uint32_t first, std::span<const SliceId> order)
{
    if (links.isUnused())
        return;
    PerSlice<SliceId> newIds({first, first + static_cast<std::uint32_t>(order.size())});
    for (std::size_t i = 0; i < order.size(); ++i)
        newIds[order[i]] = SliceId(first + i);
    for (std::size_t i = 0; i < order.size(); ++i) {
        const SliceId slice(first + i);
        if (links[slice] && links[slice].index >= first)
            links.set(slice, newIds[links[slice]]);
    }
}

} // namespace

void Slices::findPresentKinds()
{
    for (const SliceId slice : ids()) {
        m_presentKinds[static_cast<std::size_t>(kind[slice])] = true;
        m_presentWork[static_cast<std::size_t>(work[slice])] = true;
    }
}

IdRange<SliceId> Slices::onLane(LaneId id, std::uint32_t first) const
{
    const auto range = std::equal_range(lane.begin() + first, lane.end(), id);
    return {static_cast<std::uint32_t>(range.first - lane.begin()),
            static_cast<std::uint32_t>(range.second - lane.begin())};
}

SliceId Slices::lastStartedBy(IdRange<SliceId> range, Ticks time) const
{
    const auto first = start.begin() + range.first;
    const auto later = std::upper_bound(first, start.begin() + range.last, time);
    if (later == first)
        return {};
    return SliceId(static_cast<std::size_t>(later - start.begin()) - 1);
}

void Slices::reserve(std::size_t count)
{
    const auto reserveEach = [count](auto&... columns) { (columns.reserve(count), ...); };
    reserveEach(start.edit(), duration.edit(), self.edit(), lane.edit(), op.edit(), step, name.edit(), kind.edit(),
                counted.edit());
}

void Slices::truncate(std::size_t count)
{
    const auto resizeEach = [count](auto&... columns) { (columns.resize(count), ...); };
    resizeEach(start.edit(), duration.edit(), self.edit(), lane.edit(), op.edit(), step, name.edit(), kind.edit(),
               counted.edit());
    details.edit().clearFrom(SliceId(count));
    arguments.edit().clearFrom(SliceId(count));
}

SliceId Slices::add(const Slice& slice)
{
    const SliceId id = start.edit().add(slice.start);
    duration.edit().push_back(slice.duration);
    self.edit().push_back(slice.self);
    lane.edit().push_back(slice.lane);
    op.edit().push_back(slice.op);
    step.push_back(slice.step);
    name.edit().push_back(slice.name);
    details.edit().set(id, slice.details);
    arguments.edit().set(id, slice.arguments);
    kind.edit().push_back(slice.kind);
    counted.edit().push_back(slice.counted ? 1 : 0);
    return id;
}

std::vector<SliceId> Slices::sortFrom(std::uint32_t first)
{
    const IdRange<SliceId> range{first, static_cast<std::uint32_t>(size())};
    if (areInOrder(*this, range))
        return {};
    LaneId lastLane(0);
    for (const SliceId slice : range)
        lastLane = std::max(lastLane, lane[slice]);
    Groups<LaneId, SliceId> byLane(lastLane.index + 1, [&](auto add) {
        for (const SliceId slice : range)
            add(lane[slice], slice);
    });
    // Producers write long sequences that are already in order, which this stable sort makes use of.
    const CoreShare cores(coresWorthUsingFor(range.size()));
    forEachOnAllCores(lastLane.index + 1, [&](std::size_t position, std::size_t /*worker*/) {
        const std::span<SliceId> ids = byLane[LaneId(position)];
        boost::sort::spinsort(ids.data(), ids.data() + ids.size(),
                              [this](SliceId a, SliceId b) { return comesEarlier(*this, a, b); });
    });
    std::vector<SliceId> order = std::move(byLane).all();

    SliceOrder newOrder(first, order);
    const auto moveEach = [&](auto&... columns) { (newOrder.move(columns), ...); };
    moveEach(start.edit(), duration.edit(), self.edit(), lane.edit(), op.edit(), step, name.edit(), details.edit(),
             arguments.edit(), kind.edit(), counted.edit(), parent.edit(), launcher.edit(), category.edit(),
             nameInFile.edit());
    renumber(parent.edit(), first, order);
    renumber(launcher.edit(), first, order);
    return order;
}

} // namespace opscope
