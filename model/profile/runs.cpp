#include "profile/runs.h"

#include "base/groups.h"

#include <algorithm>
#include <future>

namespace opscope {
namespace {

/// Sorts copies of the keys, since comparing through ids would miss the cache every time.
void sortLane(const Runs& runs, std::span<RunId> ids)
{
    struct Keyed {
        Ticks start;
        Ticks duration;
        RunId run;
    };
    std::vector<Keyed> keyed;
    keyed.reserve(ids.size());
    for (const RunId run : ids)
        keyed.push_back({runs.start[run], runs.duration[run], run});
    const auto earlier = [](const Keyed& a, const Keyed& b) {
        return std::tie(a.start, b.duration, a.run.index) < std::tie(b.start, a.duration, b.run.index);
    };
    if (std::is_sorted(keyed.begin(), keyed.end(), earlier))
        return;
    // Producers write long stretches that are already in order, which suits a merge sort.
    const auto middle = keyed.begin() + std::ssize(keyed) / 2;
    constexpr std::size_t kWorthAThread = 20'000;
    auto rightSorted =
        std::async(keyed.size() > kWorthAThread ? std::launch::async | std::launch::deferred : std::launch::deferred,
                   [&] { std::stable_sort(middle, keyed.end(), earlier); });
    std::stable_sort(keyed.begin(), middle, earlier);
    rightSorted.get();
    auto next = ids.begin();
    for (auto left = keyed.begin(), right = middle; next != ids.end(); ++next)
        *next = (right == keyed.end() || (left != middle && earlier(*left, *right)) ? left++ : right++)->run;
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

RunId Runs::add(const Run& run)
{
    duration.push_back(run.duration);
    self.push_back(run.self);
    lane.push_back(run.lane);
    op.push_back(run.op);
    step.push_back(run.step);
    name.push_back(run.name);
    shapes.push_back(run.shapes);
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

    const auto move = [&](auto&... columns) { (reorder(columns, first, order), ...); };
    auto othersMoved = std::async([&] { move(self, step, name, shapes, arguments, counted); });
    move(start, duration, lane, op, kind);
    othersMoved.get();
    return order;
}

} // namespace opscope
