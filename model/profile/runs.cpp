#include "profile/runs.h"

#include "base/groups.h"

#include <algorithm>
#include <boost/sort/spinsort/spinsort.hpp>
#include <future>
#include <sys/mman.h>

namespace opscope {
namespace {

/// Compares two runs of one lane.
bool comesEarlier(const Runs& runs, RunId a, RunId b)
{
    if (runs.start[a] != runs.start[b])
        return runs.start[a] < runs.start[b];
    // Of two runs that start together, the longer one holds the other.
    return runs.duration[a] > runs.duration[b];
}

bool areInOrder(const Runs& runs, IdRange<RunId> range)
{
    for (RunId run(range.first + 1); run.index < range.last; ++run.index) {
        const RunId previous(run.index - 1);
        if (runs.lane[run] == runs.lane[previous] ? comesEarlier(runs, run, previous)
                                                  : runs.lane[run] < runs.lane[previous])
            return false;
    }
    return true;
}

/// Rewrites `links` from position `first` on, after `order` has moved the runs that they name.
void renumber(SparseColumn<RunId, RunId>& links, std::uint32_t first, std::span<const RunId> order)
{
    if (links.isUnused())
        return;
    PerRun<RunId> newIds({first, first + static_cast<std::uint32_t>(order.size())});
    for (std::size_t i = 0; i < order.size(); ++i)
        newIds[order[i]] = RunId(first + i);
    for (std::size_t i = 0; i < order.size(); ++i) {
        const RunId run(first + i);
        if (links[run] && links[run].index >= first)
            links.set(run, newIds[links[run]]);
    }
}

/// Asks for the column's memory in pages of 2 MB. Taking it 4 KB at a time is a tenth of the time of a large load.
template <class Value>
void reserveInHugePages(std::vector<Value>& column, std::size_t count)
{
    constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;
    column.reserve(count);
    void* first = column.data();
    std::size_t bytes = column.capacity() * sizeof(Value);
    if (bytes >= 4 * kHugePageBytes && std::align(kHugePageBytes, 1, first, bytes) != nullptr)
        ::madvise(first, bytes - bytes % kHugePageBytes, MADV_HUGEPAGE);
}

} // namespace

void Runs::findPresentKinds()
{
    for (const RunId run : ids()) {
        m_presentKinds[static_cast<std::size_t>(kind[run])] = true;
        m_presentWork[static_cast<std::size_t>(work[run])] = true;
    }
}

IdRange<RunId> Runs::onLane(LaneId id, std::uint32_t first) const
{
    const auto range = std::equal_range(lane.begin() + first, lane.end(), id);
    return {static_cast<std::uint32_t>(range.first - lane.begin()),
            static_cast<std::uint32_t>(range.second - lane.begin())};
}

RunId Runs::lastStartedBy(IdRange<RunId> range, Ticks time) const
{
    const auto first = start.begin() + range.first;
    const auto later = std::upper_bound(first, start.begin() + range.last, time);
    if (later == first)
        return {};
    return RunId(static_cast<std::size_t>(later - start.begin()) - 1);
}

void Runs::reserve(std::size_t count)
{
    const auto reserveEach = [count](auto&... columns) { (reserveInHugePages(columns, count), ...); };
    reserveEach(start.edit(), duration.edit(), self.edit(), lane.edit(), op.edit(), step, name.edit(), kind.edit(),
                counted.edit());
}

RunId Runs::add(const Run& run)
{
    const RunId id = start.edit().add(run.start);
    duration.edit().push_back(run.duration);
    self.edit().push_back(run.self);
    lane.edit().push_back(run.lane);
    op.edit().push_back(run.op);
    step.push_back(run.step);
    name.edit().push_back(run.name);
    details.edit().set(id, run.details);
    arguments.edit().set(id, run.arguments);
    kind.edit().push_back(run.kind);
    counted.edit().push_back(run.counted ? 1 : 0);
    return id;
}

std::vector<RunId> Runs::sortFrom(std::uint32_t first)
{
    const IdRange<RunId> range{first, static_cast<std::uint32_t>(size())};
    if (areInOrder(*this, range))
        return {};
    LaneId lastLane(0);
    for (const RunId run : range)
        lastLane = std::max(lastLane, lane[run]);
    Groups<LaneId, RunId> byLane(lastLane.index + 1, [&](auto add) {
        for (const RunId run : range)
            add(lane[run], run);
    });
    // Producers write long stretches that are already in order, which this stable sort makes use of.
    for (const LaneId id : IdRange<LaneId>{0, lastLane.index + 1}) {
        const std::span<RunId> ids = byLane[id];
        boost::sort::spinsort(ids.data(), ids.data() + ids.size(),
                              [this](RunId a, RunId b) { return comesEarlier(*this, a, b); });
    }
    std::vector<RunId> order = std::move(byLane).all();

    // Moving the columns is most of the work, so two threads share it.
    const auto move = [&](auto&... columns) { (reorder(columns, first, order), ...); };
    auto othersMoved =
        std::async([&] { move(self.edit(), step, name.edit(), details.edit(), arguments.edit(), counted.edit()); });
    move(start.edit(), duration.edit(), lane.edit(), op.edit(), kind.edit());
    othersMoved.get();

    move(parent.edit(), launcher.edit());
    renumber(parent.edit(), first, order);
    renumber(launcher.edit(), first, order);
    return order;
}

} // namespace opscope
