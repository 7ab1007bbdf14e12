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

using SegmentUse = std::function<void(const PathSegment&)>;

/// Says where a path goes when a rank has waited in a collective.
enum class PathThrough : std::uint8_t {
    /// The path goes on in the rank that was waited for, and so finds what holds up the job.
    WholeJob,
    /// The path stays in its rank, and the wait belongs to the collective. That shows what one rank does with its time.
    OwnRank,
};

/// Holds the critical path to the end of each rank, as segments that follow each other with no gap. They cover all of
/// the rank's recorded time and its steps.
struct CriticalPath {
    CriticalPath(const Profile& profile, const DependencyGraph& graph, PathThrough through, const Progress& progress);

    Column<RankId, std::vector<PathSegment>> ranks;

    /// Returns the segment of `rank` that holds the instant just before `time`, or null if there is none.
    const PathSegment* before(RankId rank, Ticks time) const;
};

/// Returns the points that must all be reached for a step to be over. They are the main thread's point at `hostEnd`,
/// and the end of the last work that each stream, executor, autograd thread and helper thread finishes by `end`.
/// Threads count only up to `hostEnd`, and not at all if it is none.
std::vector<Point> finishLine(const DependencyGraph& graph, RankId rank, Ticks end, std::optional<Ticks> hostEnd);

/// Says which predecessor a path takes. The default one goes by the recorded times, within each rank.
struct PathChoice {
    /// Returns how many ticks later than recorded a point is reached. It is empty for the recorded times.
    std::function<double(Point)> shiftOf;
    /// Returns the arrival that holds up a transfer, or none if the transfer's own does. It may be empty.
    std::function<PieceId(PieceId transfer, RendezvousId)> awaitedBy;
};

/// Walks back from the latest point of `finish` to `interval.start`, always to the predecessor that ended last, and
/// gives `use` the segments in that order. With shifted times the segments need not meet.
void walkBack(const Profile& profile, const DependencyGraph& graph, const std::vector<Point>& finish, Interval interval,
              const PathChoice& choice, const SegmentUse& use, const Progress& progress);

const CriticalPath& criticalPathOf(const ProfileIndex& index, const Progress& progress,
                                   PathThrough through = PathThrough::WholeJob);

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

std::vector<OnPath> piecesOnPath(const ProfileIndex& index, const Coverage& coverage, const Progress& progress,
                                 PathThrough through = PathThrough::WholeJob);

} // namespace opscope
