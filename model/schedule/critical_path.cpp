#include "schedule/critical_path.h"

#include "profile/intervals.h"

namespace opscope {
namespace {

/// Finds the edge with the latest source among those that it is offered. Of equally late edges, the first wins.
class Latest {
public:
    explicit Latest(const ShiftOfPoint& shiftOf) : m_shiftOf(shiftOf) {}

    void offer(const Edge& candidate)
    {
        if (!candidate.source.piece)
            return;
        recordedTime = std::max(recordedTime, candidate.source.time);
        const double shift = m_shiftOf ? m_shiftOf(candidate.source) : 0;
        if (!edge.source.piece || static_cast<double>(candidate.source.time - edge.source.time) > m_shift - shift) {
            edge = candidate;
            m_shift = shift;
        }
    }

    Edge edge;
    /// Holds the latest recorded time of all sources that were offered, without any shift.
    Ticks recordedTime = std::numeric_limits<Ticks>::min();

private:
    const ShiftOfPoint& m_shiftOf;
    double m_shift = 0;
};

/// Returns the owner of the delay before `piece`. A short delay before a kernel is part of running it, and a blocking
/// copy is staged before it starts. Any other long delay has a cause that was not recorded, and gets an empty owner.
Owner ownerOfDelay(const Profile& profile, const Piece& piece, Edge::Kind after, Ticks delay)
{
    constexpr double kLongestDelayMicros = 100;
    Owner owner = piece.owner;
    const SliceId call = owner.slice ? profile.slices.launcher[owner.slice] : SliceId();
    if (after == Edge::Kind::Launch && call && profile.slices.work[call] == WorkKind::Wait)
        return owner;
    if (profile.micros(delay) > kLongestDelayMicros)
        return {};
    if (after == Edge::Kind::Launch)
        owner.activity = Activity::Launching;
    return owner;
}

PieceId lastEndingBy(const DependencyGraph& graph, ResourceId id, Ticks end)
{
    const Resource& resource = graph.resources[id];
    const PieceId latestStarted = graph.pointAt(id, end).piece;
    PieceId found;
    for (PieceId piece = latestStarted; piece && piece.index >= resource.pieces.first; --piece.index) {
        const Piece& candidate = graph.pieces[piece];
        // Between its ops a thread has pieces too, but the step does not wait for those.
        const bool isWork =
            !resource.isThread() || (candidate.owner.slice && candidate.owner.activity != Activity::Python);
        if (isWork && candidate.time.end <= end && (!found || candidate.time.end > graph.pieces[found].time.end))
            found = piece;
        if (found && resource.kind != Resource::Kind::Executor)
            break;
    }
    return found;
}

} // namespace

std::vector<Point> finishLine(const DependencyGraph& graph, RankId rank, Ticks end, std::optional<Ticks> hostEnd)
{
    std::vector<Point> points;
    const RankGraph& ofRank = graph.ranks[rank];
    for (const ResourceId resource : ofRank.resources) {
        const Resource::Kind kind = graph.resources[resource].kind;
        const bool isThread = graph.resources[resource].isThread();
        if (kind == Resource::Kind::MainThread || kind == Resource::Kind::BackgroundThread || (isThread && !hostEnd))
            continue;
        if (const PieceId last = lastEndingBy(graph, resource, isThread ? std::min(*hostEnd, end) : end))
            points.push_back({last, graph.pieces[last].time.end});
    }
    if (hostEnd && ofRank.mainThread) {
        if (const Point onMain = graph.pointAt(ofRank.mainThread, std::min(*hostEnd, end)); onMain.piece)
            points.push_back(onMain);
    }
    return points;
}

std::vector<PathSegment> walkBack(const Profile& profile, const DependencyGraph& graph,
                                  const std::vector<Point>& finish, Interval interval, const ShiftOfPoint& shiftOf,
                                  const Progress& progress)
{
    std::vector<PathSegment> path;
    const auto add = [&](Interval time, PieceId piece, const Owner& owner) {
        if (const Interval inside = overlapOf(time, interval); inside.length() > 0)
            path.push_back({inside, piece, owner});
    };

    Latest last(shiftOf);
    for (const Point& point : finish)
        last.offer({point});
    add({std::max(last.recordedTime, interval.start), interval.end}, {}, {});

    for (Point at = last.edge.source; at.piece && at.time > interval.start;) {
        progress.check();
        const Piece& piece = graph.pieces[at.piece];
        add({piece.time.start, at.time}, at.piece, piece.owner);

        Latest cause(shiftOf);
        cause.offer({graph.previousOf(at.piece)});
        for (const Edge& edge : graph.edges[at.piece])
            cause.offer(edge);
        if (!cause.edge.source.piece)
            add({interval.start, piece.time.start}, {}, {});
        else if (const Interval delay{cause.recordedTime, piece.time.start}; delay.length() > 0)
            add(delay, {}, ownerOfDelay(profile, piece, cause.edge.kind, delay.length()));
        at = cause.edge.source;
    }
    return path;
}

CriticalPath::CriticalPath(const Profile& profile, const DependencyGraph& graph, const Progress& progress)
    : ranks(profile.ranks.size())
{
    for (const RankId id : profile.ranks.ids()) {
        const Rank& rank = profile.ranks[id];

        Interval interval = rank.recorded;
        const RankStep* lastStep = nullptr;
        for (const RankStep& step : profile.steps.of(id)) {
            interval.start = std::min(interval.start, step.window.start);
            if (lastStep == nullptr || step.window.end >= lastStep->window.end)
                lastStep = &step;
        }

        // What follows the last step, such as stopping the profiler, must not decide where the steps' path runs.
        std::vector<PathSegment>& path = ranks[id];
        const Ticks stepsEnd = lastStep != nullptr ? lastStep->window.end : interval.start;
        if (stepsEnd < interval.end)
            path = walkBack(profile, graph, finishLine(graph, id, interval.end, rank.hostEnd), {stepsEnd, interval.end},
                            {}, progress);
        if (lastStep != nullptr) {
            std::vector<PathSegment> ofSteps =
                walkBack(profile, graph, finishLine(graph, id, stepsEnd, lastStep->hostEnd), {interval.start, stepsEnd},
                         {}, progress);
            path.insert(path.end(), ofSteps.begin(), ofSteps.end());
        }
        std::reverse(path.begin(), path.end());
    }
}

const PathSegment* CriticalPath::before(RankId rank, Ticks time) const
{
    const std::vector<PathSegment>& path = ranks[rank];
    const auto found =
        std::ranges::partition_point(path, [&](const PathSegment& each) { return each.time.end < time; });
    return found != path.end() && found->time.start < time ? &*found : nullptr;
}

const CriticalPath& criticalPathOf(const ProfileIndex& index, const Progress& progress)
{
    return index.cached<CriticalPath>(
        [&] { return CriticalPath(index.profile(), dependenciesOf(index, progress), progress); });
}

WallSplit splitWallTime(const ProfileIndex& index, const Coverage& coverage, const Progress& progress)
{
    WallSplit split;
    for (const RankCoverage& rank : coverage) {
        const double microsPerTick =
            index.profile().micros(1) / static_cast<double>(rank.stepCount() * std::ssize(coverage));
        std::array<Ticks, kActivities.size()> sums{};
        forEachSegmentIn(criticalPathOf(index, progress), rank.rank, rank.windows(),
                         [&](const PathSegment& segment, Ticks ticks) {
                             sums[static_cast<std::size_t>(segment.owner.activity)] += ticks;
                         });
        for (std::size_t activity = 0; activity < sums.size(); ++activity)
            split.micros[activity] += static_cast<double>(sums[activity]) * microsPerTick;
    }
    return split;
}

std::vector<OnPath> piecesOnPath(const ProfileIndex& index, const Coverage& coverage, const Progress& progress)
{
    std::vector<OnPath> pieces;
    for (const RankCoverage& rank : coverage) {
        const auto stepCount = static_cast<double>(rank.stepCount() * std::ssize(coverage));
        forEachSegmentIn(criticalPathOf(index, progress), rank.rank, rank.windows(),
                         [&](const PathSegment& segment, Ticks ticks) {
                             if (segment.piece)
                                 pieces.push_back({segment.piece, index.profile().micros(ticks) / stepCount});
                         });
    }
    return pieces;
}

} // namespace opscope
