#pragma once

#include "profile/profile_index.h"
#include "schedule/dependency_graph.h"
#include "steps/coverage.h"

namespace opscope {

struct PathSegment {
    Interval time;
    /// The piece is none for the time between two pieces, which no change to either of them shortens.
    PieceId piece;
    Owner owner;
};

/// Holds each rank's critical path, as segments that follow each other with no gap. They cover all of the rank's
/// recorded time and its steps.
struct CriticalPath {
    CriticalPath(const Profile& profile, const DependencyGraph& graph, const Progress& progress);

    Column<RankId, std::vector<PathSegment>> ranks;

    /// Returns the segment of `rank` that holds the instant just before `time`, or null if there is none.
    const PathSegment* before(RankId rank, Ticks time) const;
};

/// Returns the points that must all be reached for a step to be over. They are the main thread's point at `hostEnd`,
/// and the end of the last work that each stream, executor, autograd thread and helper thread finishes by `end`.
/// Threads count only up to `hostEnd`, and not at all if it is none.
std::vector<Point> finishLine(const DependencyGraph& graph, RankId rank, Ticks end, std::optional<Ticks> hostEnd);

/// Returns how many ticks later than recorded a point is reached.
using ShiftOfPoint = std::function<double(Point)>;

/// Walks back from the latest point of `finish` to `interval.start`, always to the predecessor that ended last, and
/// returns the segments in that order. With `shiftOf` it goes by shifted times, and the segments need not meet.
std::vector<PathSegment> walkBack(const Profile& profile, const DependencyGraph& graph,
                                  const std::vector<Point>& finish, Interval interval, const ShiftOfPoint& shiftOf,
                                  const Progress& progress);

const CriticalPath& criticalPathOf(const ProfileIndex& index, const Progress& progress);

/// Calls `use(segment, ticks)` for each segment of the rank's path that overlaps one of `windows`, with the length of
/// the overlap.
template <class Use>
void forEachSegmentIn(const CriticalPath& path, RankId rank, const IntervalSet& windows, Use use)
{
    const std::vector<PathSegment>& segments = path.ranks[rank];
    for (const Interval& window : windows.all()) {
        auto next = std::ranges::partition_point(
            segments, [&](const PathSegment& each) { return each.time.end <= window.start; });
        for (; next != segments.end() && next->time.start < window.end; ++next)
            use(*next, overlapOf(next->time, window).length());
    }
}

/// Returns the wall time of `coverage` by activity, per step and as the mean over ranks.
WallSplit splitWallTime(const ProfileIndex& index, const Coverage& coverage, const Progress& progress);

/// Stands for a segment of the critical path that one piece owns.
struct OnPath {
    PieceId piece;
    /// The segment adds this many microseconds to the wall time of one step, as the mean over ranks.
    double micros = 0;
};

std::vector<OnPath> piecesOnPath(const ProfileIndex& index, const Coverage& coverage, const Progress& progress);

} // namespace opscope
