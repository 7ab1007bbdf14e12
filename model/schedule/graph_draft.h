#pragma once

#include "schedule/dependency_graph.h"

/// What the steps that build a dependency graph share.
namespace opscope {

/// The ends of some pieces, in order of time.
class Completions {
public:
    Completions() = default;
    explicit Completions(std::vector<Point> ends);

    /// Those at or before `time`.
    std::span<const Point> upTo(Ticks time) const;
    /// The latest one after `from` and no later than `to`; it has no piece if there is none.
    Point latestIn(Ticks from, Ticks to) const;

private:
    std::vector<Point> m_ends;
};

/// What a thread is in during a piece, as far as that decides what it may be waiting for.
enum class ThreadState : std::uint8_t {
    /// An op or a call, which waits only if it is known to.
    Working,
    /// A Python function's own code.
    Interpreting,
    /// An annotation or a built-in function, in which anything may happen unseen.
    Opaque,
    /// Nothing at all, or a built-in that waits on a lock.
    Parked,
};

class GraphDraft {
public:
    GraphDraft(const Profile& of, DependencyGraph& into, const Progress& withProgress);

    const Profile& profile;
    const Slices& slices;
    DependencyGraph& graph;
    const Progress& progress;
    Column<PieceId, ThreadState> states;
    /// The first piece of each kernel, and of each run of a pool.
    Column<SliceId, PieceId> pieceOfSlice;
    /// For each launch, the earliest of its work.
    Column<SliceId, SliceId> firstWorkOf;
    Column<LaneId, ResourceId> resourceOfLane;

    Ticks ticks(double micros) const { return static_cast<Ticks>(micros * static_cast<double>(profile.ticksPerMicro)); }

    void addEdge(PieceId target, Point source, Edge::Kind kind) { m_edges.push_back({target, {source, kind}}); }
    /// Says that a thread's piece is blocked until `source`, and leaves it only the rest of its time, at least a tick.
    void blockUntil(PieceId target, Point source, Edge::Kind kind);
    /// Gives the graph its edges. Those that lead into time which was later found to be blocked are moved before it.
    void finish();

private:
    std::vector<std::pair<PieceId, Edge>> m_edges;
};

/// Fills the graph's resources, pieces and ranks.
void cutIntoPieces(GraphDraft& draft);

Completions acceleratorCompletions(const DependencyGraph& graph, RankId rank);
/// These add one rank's edges: into the work on its streams, into the calls that wait for that work, between its
/// threads, and into the runs of its pools. `flows` may be null.
void linkStreams(GraphDraft& draft, RankId rank, const Completions& acceleratorWork);
void linkWaitingCalls(GraphDraft& draft, RankId rank, const Completions& acceleratorWork);
void linkThreads(GraphDraft& draft, RankId rank, const Completions& acceleratorWork);
void linkExecutors(GraphDraft& draft, RankId rank, const FlowIndex* flows);

} // namespace opscope
