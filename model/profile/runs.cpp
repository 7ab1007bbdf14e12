#include "profile/runs.h"

#include "base/groups.h"

#include <algorithm>
#include <future>

namespace opscope {
namespace {

struct SortKey {
    Ticks start;
    Ticks duration;
    RunId run;

    bool operator<(const SortKey& other) const
    {
        if (start != other.start)
            return start < other.start;
        // Of two runs that start together, the longer one holds the other.
        if (duration != other.duration)
            return duration > other.duration;
        return run < other.run;
    }
};

/// Sorts copies of the keys, since comparing through ids would miss the cache every time.
void sortLane(const Runs& runs, std::span<RunId> ids)
{
    std::vector<SortKey> keys;
    keys.reserve(ids.size());
    for (const RunId run : ids)
        keys.push_back({runs.start[run], runs.duration[run], run});
    if (std::is_sorted(keys.begin(), keys.end()))
        return;

    // Producers write long stretches that are already in order, which suits a merge sort.
    std::stable_sort(keys.begin(), keys.end());
    for (std::size_t i = 0; i < keys.size(); ++i)
        ids[i] = keys[i].run;
}

/// Rewrites `links` from position `first` on, after `order` has moved the runs that they name.
void renumber(Column<RunId, RunId>& links, std::uint32_t first, std::span<const RunId> order)
{
    PerRun<RunId> newIds({first, first + static_cast<std::uint32_t>(order.size())});
    for (std::size_t i = 0; i < order.size(); ++i)
        newIds[order[i]] = RunId(first + i);
    for (RunId& link : std::span(links).subspan(first)) {
        if (link && link.index >= first)
            link = newIds[link];
    }
}

} // namespace

bool Runs::any(RunKind wanted) const
{
    return std::find(kind.begin(), kind.end(), wanted) != kind.end();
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
    const auto reserveEach = [count](auto&... columns) { (columns.reserve(count), ...); };
    reserveEach(start, duration, self, lane, op, step, name, details, arguments, kind, counted);
}

void Runs::growLinks()
{
    parent.resize(size());
    launcher.resize(size());
}

RunId Runs::add(const Run& run)
{
    duration.push_back(run.duration);
    self.push_back(run.self);
    lane.push_back(run.lane);
    op.push_back(run.op);
    step.push_back(run.step);
    name.push_back(run.name);
    details.push_back(run.details);
    arguments.push_back(run.arguments);
    kind.push_back(run.kind);
    counted.push_back(run.counted ? 1 : 0);
    return start.add(run.start);
}

std::vector<RunId> Runs::sortFrom(std::uint32_t first)
{
    const IdRange<RunId> range{first, static_cast<std::uint32_t>(size())};
    LaneId lastLane(0);
    for (const RunId run : range)
        lastLane = std::max(lastLane, lane[run]);
    Groups<LaneId, RunId> byLane(lastLane.index + 1, [&](auto add) {
        for (const RunId run : range)
            add(lane[run], run);
    });
    for (const LaneId id : IdRange<LaneId>{0, lastLane.index + 1})
        sortLane(*this, byLane[id]);
    std::vector<RunId> order = std::move(byLane).all();
    if (std::is_sorted(order.begin(), order.end()))
        return {};

    // Moving the columns is most of the work, so two threads share it.
    const auto move = [&](auto&... columns) { (reorder(columns, first, order), ...); };
    auto othersMoved = std::async([&] { move(self, step, name, details, arguments, counted); });
    move(start, duration, lane, op, kind);
    othersMoved.get();
    if (parent.size() > first) {
        growLinks();
        move(parent, launcher);
        renumber(parent, first, order);
        renumber(launcher, first, order);
    }
    return order;
}

} // namespace opscope
