#pragma once

#include "profile/profile_index.h"
#include "schedule/dependency_graph.h"
#include "steps/coverage.h"

namespace opscope {

struct PathSegment {
    Interval time;
    /// None for the time between two pieces, which no change to either of them shortens.
    PieceId piece;
    Owner owner;
};

/// For each rank, stretches that follow each other with no gap and cover all of its recorded time and its steps.
struct CriticalPath {
    CriticalPath(const Profile& profile, const DependencyGraph& graph, const Progress& progress);

    Column<RankId, std::vector<PathSegment>> ranks;

    /// The stretch of `rank` that holds the instant just before `time`; null if there is none.
    const PathSegment* before(RankId rank, Ticks time) const;
};

/// The points that must all be reached for a step to be over: the main thread's at `hostEnd`, which may be none, and
/// the last piece by `end` of each stream, pool and helping thread.
std::vector<Point> finishLine(const DependencyGraph& graph, RankId rank, Ticks end, std::optional<Ticks> hostEnd);

/// How much later than recorded a point is reached.
using ShiftOfPoint = std::function<double(Point)>;

/// Walks back from the latest point of `finish` to `interval.start`, always to the predecessor that ended last, and
/// returns the stretches in that order. With `shiftOf` it goes by shifted times, and the stretches need not meet.
std::vector<PathSegment> walkBack(const Profile& profile, const DependencyGraph& graph,
                                  const std::vector<Point>& finish, Interval interval, const ShiftOfPoint& shiftOf,
                                  const Progress& progress);

const CriticalPath& criticalPathOf(const ProfileIndex& index, const Progress& progress);

/// Calls `use(segment, ticks)` for each stretch of the rank's path, with how much of it lies in `windows`.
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

/// Per step, and as the mean over ranks.
WallSplit splitWallTime(const ProfileIndex& index, const Coverage& coverage, const Progress& progress);

/// A stretch of the critical path that one piece owns.
struct OnPath {
    PieceId piece;
    /// This is its part of the wall time of one step, as the mean over ranks.
    double micros = 0;
};

std::vector<OnPath> piecesOnPath(const ProfileIndex& index, const Coverage& coverage, const Progress& progress);

} // namespace opscope
