#include "profile/runs.h"

#include "profile/parallel.h"

#include <algorithm>
#include <numeric>

namespace opscope {
namespace {

/// Producers write long stretches that are already in order, so merging those beats a general sort.
template <class Less>
void mergeStretches(std::span<RunId> ids, Less less)
{
    std::vector<std::size_t> bounds{0};
    for (std::size_t i = 1; i < ids.size(); ++i) {
        if (less(ids[i], ids[i - 1]))
            bounds.push_back(i);
    }
    bounds.push_back(ids.size());
    const auto at = [&](std::size_t bound) { return ids.begin() + static_cast<std::ptrdiff_t>(bounds[bound]); };
    for (std::size_t width = 1; width + 1 < bounds.size(); width *= 2) {
        for (std::size_t left = 0; left + width + 1 < bounds.size(); left += 2 * width) {
            const auto middle = at(left + width);
            if (less(*middle, *(middle - 1)))
                std::inplace_merge(at(left), middle, at(std::min(left + 2 * width, bounds.size() - 1)), less);
        }
    }
}

} // namespace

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
    Column<LaneId, std::size_t> laneEnds;
    for (const RunId run : range)
        ++laneEnds.grownTo(lane[run]);
    std::exclusive_scan(laneEnds.begin(), laneEnds.end(), laneEnds.begin(), std::size_t{0});
    std::vector<RunId> order(range.size());
    for (const RunId run : range)
        order[laneEnds[lane[run]]++] = run;

    const auto earlier = [this](RunId a, RunId b) {
        return start[a] != start[b] ? start[a] < start[b] : duration[a] > duration[b];
    };
    std::size_t laneStart = 0;
    for (const std::size_t laneEnd : laneEnds) {
        mergeStretches(std::span(order).subspan(laneStart, laneEnd - laneStart), earlier);
        laneStart = laneEnd;
    }
    if (std::is_sorted(order.begin(), order.end()))
        return {};

    const auto move = [&](auto&... columns) { (reorder(columns, first, order), ...); };
    inParallel([&] { move(start, duration, lane, op, kind); },
               [&] { move(self, step, name, shapes, arguments, counted); });
    return order;
}

} // namespace opscope
