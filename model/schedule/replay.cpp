#include "schedule/replay.h"

#include "base/parallel.h"
#include "schedule/thresholds.h"

#include <cmath>

namespace opscope {
namespace {

/// Returns the windows in which a scenario may remove the host's waits. Without a step's waits, the host would do the
/// next step's work meanwhile. If that next step is left out, as a slow one may be, the replayed steps gain nothing
/// from that, so the waits before it stay.
IntervalSet windowsWhereWaitsMayGo(const StepTable& steps, const RankCoverage& covered)
{
    Intervals times;
    for (std::size_t i = 0; i < covered.parts.size(); ++i) {
        const RankCoverage::Part& part = covered.parts[i];
        const bool skipsNext =
            part.step && i + 1 < covered.parts.size() &&
            steps.of(covered.rank, covered.parts[i + 1].step) > steps.of(covered.rank, part.step) + 1;
        if (!skipsNext)
            times.push_back(part.time);
    }
    return IntervalSet(std::move(times));
}

} // namespace

void Scenario::add(const Scenario& other)
{
    for (const PieceId piece : factors.ids()) {
        factors[piece] *= other.factors[piece];
        unblocked[piece] = unblocked[piece] || other.unblocked[piece];
    }
    notAwaited.insert(other.notAwaited.begin(), other.notAwaited.end());
}

Replay::Replay(const ProfileIndex& index, const Coverage& coverage, const Scenario& scenario, const Progress& progress)
    : m_index(index), m_profile(index.profile()), m_graph(dependenciesOf(index, progress)), m_coverage(coverage),
      m_scenario(scenario), m_progress(progress), m_windows(m_profile.ranks.size()), m_shifts(m_graph.pieces.size()),
      m_lastArrivals(m_graph.rendezvousCount)
{
    // The host's own work depends on no shift.
    auto hostWorkToCome = inBackground([this] {
        std::vector<HostWork> ofRanks;
        for (const RankCoverage& rank : m_coverage)
            ofRanks.push_back(hostWorkOf(rank));
        return ofRanks;
    });
    findWindows();
    for (const IdRange<PieceId>& pieces : m_graph.order) {
        m_progress.check();
        for (const PieceId piece : pieces) {
            // Most pieces only follow the one before them.
            if (m_graph.edges[piece].empty()) {
                const Point previous = m_graph.previousOf(piece);
                m_shifts[piece] = previous.piece ? shiftOf(previous) : 0;
                continue;
            }
            const Edge* transfer = m_graph.edgeOfTransfer(piece);
            m_shifts[piece] =
                transfer != nullptr && transfer->rendezvous ? shiftOfTransfer(piece, *transfer) : shiftOfPiece(piece);
        }
    }
    const std::vector<HostWork> hostWork = hostWorkToCome.get();
    for (std::size_t position = 0; position < coverage.size(); ++position)
        m_outcomes.push_back(outcomeOf(coverage[position], hostWork[position]));
}

void Replay::findWindows()
{
    Intervals ofAnyRank;
    for (const RankCoverage& rank : m_coverage) {
        m_windows[rank.rank] = {rank.windows(), rank.windows(), windowsWhereWaitsMayGo(m_profile.steps, rank),
                                IntervalSet(rank.setApart)};
        m_setsApart = m_setsApart || !rank.setApart.empty();
        std::ranges::copy(m_windows[rank.rank].own.all(), std::back_inserter(ofAnyRank));
    }
    if (m_graph.rendezvousCount == 0 || m_coverage.empty() || !m_coverage.front().parts.front().step)
        return;

    ofAnyRank = unionOf(std::move(ofAnyRank));
    for (const RankCoverage& rank : m_coverage) {
        Intervals steps;
        for (const RankStep& step : m_profile.steps.of(rank.rank))
            steps.push_back(step.window);
        steps = unionOf(std::move(steps));
        // What a rank does after its last step delays no step of the others.
        steps.back().end = std::max(steps.back().end, m_profile.end);
        Intervals changed = without(ofAnyRank, steps);
        std::ranges::copy(m_windows[rank.rank].own.all(), std::back_inserter(changed));
        m_windows[rank.rank].changed = IntervalSet(std::move(changed));
    }
}

Ticks Replay::changedTicksIn(RankId rank, Interval time) const
{
    const RankWindows& windows = m_windows[rank];
    if (time.start >= windows.recent.start && time.end <= windows.recent.end)
        return time.length();
    if (const std::span<const Interval> met = windows.changed.overlapping(time); !met.empty())
        windows.recent = met.back();
    return windows.changed.covered(time);
}

double Replay::shiftOf(Point point) const
{
    const float factor = m_scenario.factors[point.piece];
    if (factor == 1)
        return m_shifts[point.piece];
    const Ticks scaled =
        changedTicksIn(m_graph.resourceOf(point.piece).rank, {m_graph.pieces[point.piece].time.start, point.time});
    return m_shifts[point.piece] + (double{factor} - 1) * static_cast<double>(scaled);
}

bool Replay::waitsFor(PieceId piece, const Edge& edge) const
{
    if (edge.kind != Edge::Kind::Sync || !m_scenario.unblocked[piece])
        return true;
    return m_windows[m_graph.resourceOf(piece).rank].waitsMayGo.overlapping(m_graph.pieces[piece].time).empty();
}

/// Returns how much later `source` could have come without holding up what waited until `latest`. Time that is set
/// apart is no slack, since a run without it would not have that room.
double Replay::slackOf(Point source, Ticks latest) const
{
    const Interval between{source.time, latest};
    if (!m_setsApart || between.length() == 0)
        return static_cast<double>(between.length());
    return static_cast<double>(between.length() -
                               m_windows[m_graph.resourceOf(source.piece).rank].setApart.covered(between));
}

double Replay::shiftOfPiece(PieceId piece) const
{
    const Point previous = m_graph.previousOf(piece);
    const std::span<const Edge> edges = m_graph.edges[piece];
    Edge latest{previous};
    for (const Edge& edge : edges) {
        if (!latest.source.piece || edge.source.time > latest.source.time)
            latest = edge;
    }

    // The delay after a launch is the launch's own. A kernel that finds itself queued, as in a graph, has none of it.
    // The delay before a copy is the staging of its data, which stays.
    const bool isKernel = m_graph.resourceOf(piece).kind == Resource::Kind::Stream &&
                          m_graph.pieces[piece].owner.activity != Activity::Copy;
    double launchLatency = 0;
    if (latest.kind == Edge::Kind::Launch && isKernel) {
        const double queuedGap = inference::kUsualQueuedGapMicros * static_cast<double>(m_profile.ticksPerMicro);
        launchLatency =
            std::max(static_cast<double>(m_graph.pieces[piece].time.start - latest.source.time) - queuedGap, 0.0);
    }
    const auto shiftAfter = [&](const Edge& edge) {
        const double unspent = edge.kind == Edge::Kind::Launch ? 0 : launchLatency;
        return shiftOf(edge.source) - slackOf(edge.source, latest.source.time) - unspent;
    };
    double shift = previous.piece ? shiftAfter({previous}) : -HUGE_VAL;
    for (const Edge& edge : edges) {
        if (waitsFor(piece, edge))
            shift = std::max(shift, shiftAfter(edge));
    }
    return std::isinf(shift) ? 0 : shift;
}

double Replay::shiftByOwnArrival(PieceId transfer) const
{
    const Point arrival = m_graph.previousOf(transfer);
    const Interval wait{arrival.time, m_graph.pieces[transfer].time.start};
    // Like any other change, not waiting for a rank applies only within the time that is replayed.
    const Ticks mayGo =
        m_scenario.notAwaited.empty() ? wait.length() : m_windows[m_graph.resourceOf(transfer).rank].own.covered(wait);
    return shiftOf(arrival) - static_cast<double>(mayGo);
}

double Replay::shiftOfTransfer(PieceId piece, const Edge& edge)
{
    std::optional<LastArrival>& last = m_lastArrivals[edge.rendezvous];
    if (!last) {
        last = {{}, -HUGE_VAL};
        for (const Arrival& arrival : m_graph.arrivals[edge.rendezvous]) {
            const double shift = shiftOf(m_graph.endOf(arrival.piece)) - static_cast<double>(arrival.slack);
            if (shift > last->shift && !m_scenario.notAwaited.contains(m_graph.resourceOf(arrival.piece).rank))
                last = {arrival.piece, shift};
        }
    }
    return std::max(last->shift, shiftByOwnArrival(piece));
}

/// Calls `use(piece, ticks)` for the work that the main thread and the autograd threads do for the covered steps, even
/// where it lies outside the steps' windows.
template <class Use>
void Replay::forEachHostPiece(const RankCoverage& rank, const Use& use) const
{
    Intervals hostTime;
    for (const RankCoverage::Part& part : rank.parts) {
        if (!part.step)
            return;
        const RankStep& step = *m_profile.steps.of(rank.rank, part.step);
        hostTime.push_back({step.extent.start, step.hostEnd});
    }
    hostTime = without(unionOf(std::move(hostTime)), rank.setApart);

    for (const ResourceId id : m_graph.ranks[rank.rank].resources) {
        const Resource& thread = m_graph.resources[id];
        if (thread.kind != Resource::Kind::MainThread && thread.kind != Resource::Kind::AutogradThread)
            continue;
        // After its last op the autograd thread only waits for the recording to end.
        const std::uint32_t last = thread.pieces.last - (thread.kind == Resource::Kind::AutogradThread ? 1 : 0);
        auto next = hostTime.begin();
        for (PieceId piece(thread.pieces.first); piece.index < last && next != hostTime.end(); ++piece.index) {
            const Interval time = m_graph.pieces[piece].time;
            if (next->end <= time.start)
                next = std::partition_point(next, hostTime.end(),
                                            [&](const Interval& each) { return each.end <= time.start; });
            for (auto met = next; met != hostTime.end() && met->start < time.end; ++met)
                use(piece, overlapOf(time, *met).length());
        }
    }
}

Replay::HostWork Replay::hostWorkOf(const RankCoverage& rank) const
{
    HostWork work;
    forEachHostPiece(rank, [&](PieceId piece, Ticks ticks) {
        work.recordedTicks += static_cast<double>(ticks);
        work.addedTicks += static_cast<double>(ticks) * (double{m_scenario.factors[piece]} - 1);
    });
    return work;
}

Replay::Outcome Replay::outcomeOf(const RankCoverage& rank, HostWork hostWork) const
{
    const Rank& ofRank = m_profile.ranks[rank.rank];
    const RankCoverage::Part last = std::ranges::max(rank.parts, {}, [](const auto& part) { return part.time.end; });
    Outcome outcome;
    if (last.step) {
        const Ticks hostEnd = m_profile.steps.of(rank.rank, last.step)->hostEnd;
        outcome.finish = finishLine(m_graph, rank.rank, last.time.end, hostEnd);
    } else if (last.time.end == ofRank.recorded.end) {
        outcome.finish = finishLine(m_graph, rank.rank, last.time.end, ofRank.hostEnd);
    } else {
        // A time range may end anywhere, and is over when whatever owned its last instant gets there.
        outcome.finish = finishLine(m_graph, rank.rank, last.time.end, std::nullopt);
        const PathSegment* segment = criticalPathOf(m_index, m_progress).before(rank.rank, last.time.end);
        if (segment != nullptr && segment->piece)
            outcome.finish.push_back({segment->piece, last.time.end});
    }

    const auto recorded = static_cast<double>(m_windows[rank.rank].own.length());
    double shift = 0;
    if (!outcome.finish.empty()) {
        const Ticks latest = std::ranges::max(outcome.finish, {}, &Point::time).time;
        shift = -HUGE_VAL;
        for (const Point& point : outcome.finish)
            shift = std::max(shift, shiftOf(point) - slackOf(point, latest));
    }

    // A host that was far ahead when the steps began had already done part of their work. It could not keep that lead
    // over a faster accelerator, so no step is shorter than the host's own work for it.
    const double hostBound = std::min(hostWork.recordedTicks, recorded) + hostWork.addedTicks;
    outcome.isBoundByHost = hostBound > recorded + shift;
    outcome.ticks = std::max({recorded + shift, hostBound, 0.0});
    return outcome;
}

double Replay::microsPerStep() const
{
    double sum = 0;
    for (std::size_t rank = 0; rank < m_coverage.size(); ++rank)
        sum += m_outcomes[rank].ticks / static_cast<double>(m_profile.ticksPerMicro) /
               static_cast<double>(m_coverage[rank].stepCount());
    return m_coverage.empty() ? 0 : sum / static_cast<double>(m_coverage.size());
}

void Replay::forEachOwner(std::size_t position, const std::function<void(const Owner&, double)>& use) const
{
    const PathChoice choice{[this](Point point) { return shiftOf(point); },
                            [this](PieceId transfer, RendezvousId rendezvous) {
                                const std::optional<LastArrival>& last = m_lastArrivals[rendezvous];
                                return last && last->shift > shiftByOwnArrival(transfer) ? last->piece : PieceId();
                            }};
    const RankCoverage& rank = m_coverage[position];
    const double microsPerTick = m_profile.micros(1) / static_cast<double>(rank.stepCount() * std::ssize(m_coverage));
    const auto add = [&](const Owner& owner, PieceId piece, Ticks ticks) {
        use(owner, static_cast<double>(ticks) * microsPerTick * (piece ? m_scenario.factors[piece] : 1));
    };
    if (m_outcomes[position].isBoundByHost) {
        forEachHostPiece(rank, [&](PieceId piece, Ticks ticks) { add(m_graph.pieces[piece].owner, piece, ticks); });
        return;
    }

    const IntervalSet& windows = m_windows[rank.rank].own;
    const Interval interval{windows.all().front().start, windows.all().back().end};
    const SegmentUse addInWindows = [&](const PathSegment& segment) {
        add(segment.owner, segment.piece, windows.covered(segment.time));
    };
    walkBack(m_profile, m_graph, m_outcomes[position].finish, interval, choice, addInWindows, m_progress);
}

} // namespace opscope
