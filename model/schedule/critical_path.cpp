#include "schedule/critical_path.h"

#include "base/parallel.h"
#include "profile/intervals.h"
#include "schedule/thresholds.h"

namespace opscope {
namespace {

/// Finds the edge with the latest source among those that it is offered. Of equally late edges, the first wins.
class Latest {
public:
    explicit Latest(const PathChoice& choice) : m_shiftOf(choice.shiftOf) {}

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
    const std::function<double(Point)>& m_shiftOf;
    double m_shift = 0;
};

/// Returns the owner of the delay before `piece`. A short delay before a kernel is part of running it, and a blocking
/// copy is staged before it starts. Any other long delay has a cause that was not recorded, and gets an empty owner.
Owner ownerOfDelay(const Profile& profile, const Piece& piece, Edge::Kind after, Ticks delay)
{
    Owner owner = piece.owner;
    const SliceId call = owner.slice ? profile.slices.launcher[owner.slice] : SliceId();
    if (after == Edge::Kind::Launch && call && profile.slices.work[call] == WorkKind::Wait &&
        owner.activity == Activity::Copy)
        return owner;
    if (profile.micros(delay) > inference::kLongPauseMicros)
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

/// Makes one walk along a path, backwards in time.
class PathWalker {
public:
    PathWalker(const Profile& profile, const DependencyGraph& graph, Interval interval, const PathChoice& choice,
               const SegmentUse& use)
        : m_profile(profile), m_graph(graph), m_interval(interval), m_choice(choice), m_use(use),
          m_walkedTo(interval.end)
    {
    }

    void walkFrom(const std::vector<Point>& finish, const Progress& progress)
    {
        Latest last(m_choice);
        for (const Point& point : finish)
            last.offer({point});
        add({std::max(last.recordedTime, m_interval.start), m_interval.end}, {}, {});
        if (last.edge.source.piece)
            m_home = m_graph.resourceOf(last.edge.source.piece).rank;

        for (Point at = last.edge.source; at.piece && at.time > m_interval.start;) {
            progress.check();
            const Piece& piece = m_graph.pieces[at.piece];
            add({piece.time.start, at.time}, at.piece, piece.owner);
            const Edge* transfer = m_graph.edgeOfTransfer(at.piece);
            at = transfer != nullptr ? beforeTransfer(at.piece, *transfer) : before(at.piece);
        }
    }

private:
    /// Adds a segment. Two ranks' clocks never quite agree, so time that has been walked already is left out.
    void add(Interval time, PieceId piece, const Owner& owner)
    {
        const Interval inside = overlapOf(time, {m_interval.start, m_walkedTo});
        if (inside.length() <= 0)
            return;
        m_use({inside, piece, owner});
        m_walkedTo = inside.start;
    }

    Point before(PieceId id)
    {
        const Piece& piece = m_graph.pieces[id];
        Latest cause(m_choice);
        cause.offer({m_graph.previousOf(id)});
        for (const Edge& edge : m_graph.edges[id])
            cause.offer(edge);
        if (cause.edge.source.piece) {
            if (const Interval delay{cause.recordedTime, piece.time.start}; delay.length() > 0)
                add(delay, {}, ownerOfDelay(m_profile, piece, cause.edge.kind, delay.length()));
            return cause.edge.source;
        }
        // Where another rank's recording begins, the path goes on in the rank that it started in.
        const Point resumed = m_graph.resourceOf(id).rank == m_home ? Point() : std::exchange(m_leftHomeAt, {});
        add({resumed.piece ? resumed.time : m_interval.start, piece.time.start}, {}, {});
        m_stayHomeUntil = piece.time.start;
        return resumed;
    }

    Point beforeTransfer(PieceId id, const Edge& edge)
    {
        const Piece& transfer = m_graph.pieces[id];
        const PieceId awaited =
            edge.rendezvous && m_choice.awaitedBy ? m_choice.awaitedBy(id, edge.rendezvous) : PieceId();
        if (!awaited || transfer.time.start >= m_stayHomeUntil) {
            // In a replay the wait is gone if no other arrival holds the transfer up.
            if (!m_choice.shiftOf || !edge.rendezvous || awaited)
                add({edge.source.time, transfer.time.start}, {}, awaited ? Owner() : transfer.owner);
            return edge.source;
        }
        if (m_graph.resourceOf(id).rank == m_home)
            m_leftHomeAt = edge.source;
        add({m_graph.pieces[awaited].time.end, transfer.time.start}, {}, transfer.owner);
        return m_graph.endOf(awaited);
    }

    const Profile& m_profile;
    const DependencyGraph& m_graph;
    Interval m_interval;
    const PathChoice& m_choice;
    const SegmentUse& m_use;
    Ticks m_walkedTo;
    RankId m_home;
    /// Holds the arrival of the collective at which the path last left the rank that it started in.
    Point m_leftHomeAt;
    /// The path has followed other ranks down to this time, and does not cross to them again above it.
    Ticks m_stayHomeUntil = std::numeric_limits<Ticks>::max();
};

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

void walkBack(const Profile& profile, const DependencyGraph& graph, const std::vector<Point>& finish, Interval interval,
              const PathChoice& choice, const SegmentUse& use, const Progress& progress)
{
    PathWalker(profile, graph, interval, choice, use).walkFrom(finish, progress);
}

CriticalPath::CriticalPath(const Profile& profile, const DependencyGraph& graph, PathThrough through,
                           const Progress& progress)
    : ranks(profile.ranks.size())
{
    PathChoice choice;
    if (through == PathThrough::WholeJob) {
        choice.awaitedBy = [&](PieceId transfer, RendezvousId rendezvous) {
            const bool waited = graph.previousOf(transfer).time < graph.pieces[transfer].time.start;
            return waited ? graph.arrivals[rendezvous].front().piece : PieceId();
        };
    }
    forEachOnAllCores(ranks.size(), [&](std::size_t position, std::size_t /*worker*/) {
        const RankId id(position);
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
        // Most of a path is on its own rank. Room that stays unused takes no memory.
        path.reserve(graph.pieces.size() / ranks.size());
        const Ticks stepsEnd = lastStep != nullptr ? lastStep->window.end : interval.start;
        const SegmentUse keep = [&](const PathSegment& segment) { path.push_back(segment); };
        if (stepsEnd < interval.end)
            walkBack(profile, graph, finishLine(graph, id, interval.end, rank.hostEnd), {stepsEnd, interval.end},
                     choice, keep, progress);
        if (lastStep != nullptr)
            walkBack(profile, graph, finishLine(graph, id, stepsEnd, lastStep->hostEnd), {interval.start, stepsEnd},
                     choice, keep, progress);
        std::reverse(path.begin(), path.end());
    });
}

const PathSegment* CriticalPath::before(RankId rank, Ticks time) const
{
    const std::vector<PathSegment>& path = ranks[rank];
    const auto found =
        std::ranges::partition_point(path, [&](const PathSegment& each) { return each.time.end < time; });
    return found != path.end() && found->time.start < time ? &*found : nullptr;
}

const CriticalPath& criticalPathOf(const ProfileIndex& index, const Progress& progress, PathThrough through)
{
    struct WithinRanks {
        CriticalPath path;
    };
    const DependencyGraph& graph = dependenciesOf(index, progress);
    if (through == PathThrough::OwnRank && graph.rendezvousCount > 0)
        return index.cached<WithinRanks>([&] { return WithinRanks{{index.profile(), graph, through, progress}}; }).path;
    return index.cached<CriticalPath>(
        [&] { return CriticalPath(index.profile(), graph, PathThrough::WholeJob, progress); });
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

std::vector<OnPath> piecesOnPath(const ProfileIndex& index, const Coverage& coverage, const Progress& progress,
                                 PathThrough through)
{
    const CriticalPath& path = criticalPathOf(index, progress, through);
    std::size_t segmentCount = 0;
    for (const RankCoverage& rank : coverage)
        segmentCount += path.ranks[rank.rank].size();
    std::vector<OnPath> pieces;
    pieces.reserve(segmentCount);
    for (const RankCoverage& rank : coverage) {
        const auto stepCount = static_cast<double>(rank.stepCount() * std::ssize(coverage));
        forEachSegmentIn(path, rank.rank, rank.windows(), [&](const PathSegment& segment, Ticks ticks) {
            if (segment.piece)
                pieces.push_back({segment.piece, index.profile().micros(ticks) / stepCount});
        });
    }
    return pieces;
}

} // namespace opscope
