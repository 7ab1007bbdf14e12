#include "query/figures/frame_times.h"

#include "profile/intervals.h"
#include "schedule/call_tree.h"
#include "schedule/thread_sweep.h"

#include <absl/container/flat_hash_map.h>

namespace opscope {
namespace {

using MovedTime = MeasuredTree::MovedTime;

std::vector<MovedTime> findMoves(const MeasuredTree& measured, const Period& period, const Progress& progress)
{
    const Profile& profile = measured.index->profile();
    const CallTree& calls = callTreeOf(*measured.index, progress);
    const SlicePlaces places(measured);
    std::vector<MovedTime> moves;
    absl::flat_hash_map<std::tuple<StepId, NodeId, NodeId>, std::size_t> positions;

    const auto add = [&](const ThreadSegment& segment) {
        progress.check();
        const SliceId frame = segment.op ? owningFrame(profile, segment) : SliceId();
        if (!frame || !period.holds(profile.slices.step[segment.op]))
            return;
        const MovedTime move{profile.slices.step[segment.op], places[segment.op],
                             measured.tree->nodeOfStack[calls.stackOf(frame)]};
        if (!move.from || move.from == move.to)
            return;
        const auto [position, isNew] = positions.try_emplace({move.step, move.from, move.to}, moves.size());
        if (isNew)
            moves.push_back(move);
        moves[position->second].ticks += segment.time.length();
    };
    const Interval whole{0, profile.end};
    for (const Lane& lane : profile.lanes) {
        if (lane.nests && profile.devices[lane.device].role == DeviceRole::Host)
            sweepThread(
                profile, lane, overlapOf(whole, period.range().value_or(whole)), [](SliceId) { return false; }, add);
    }
    return moves;
}

} // namespace

void moveTimeToFrames(MeasuredTree& measured, const Period& period, const Progress& progress)
{
    if (measured.tree->nodeOfStack.empty() || !measured.index->profile().runsPython)
        return;
    measured.movedTimes = findMoves(measured, period, progress);
    FigureTable<NodeId>& self = measured.figures.self;
    for (MovedTime& move : measured.movedTimes) {
        // An export that a filter has thinned out states less self time than its remaining slices leave.
        move.ticks = std::min(move.ticks, self.at(move.from, Figure::CpuTime));
        for (const Figure figure : {Figure::Time, Figure::CpuTime}) {
            self.add(move.from, figure, -move.ticks);
            self.add(move.to, figure, move.ticks);
        }
        if (move.ticks > 0)
            measured.accounted[move.to] = 1;
    }
}

} // namespace opscope
