#pragma once

#include "schedule/dependency_graph.h"

/// The stages that build a dependency graph share these declarations.
namespace opscope {

/// Holds the ends of some pieces in order of time, to look up what ended last before a given time.
class Completions {
public:
    Completions() = default;
    explicit Completions(std::vector<Point> ends);

    /// Returns the ends that are at or before `time`.
    std::span<const Point> upTo(Ticks time) const;
    /// Returns the latest end after `from` and no later than `to`. The point has no piece if there is no such end.
    Point latestIn(Ticks from, Ticks to) const;

private:
    std::vector<Point> m_ends;
};

/// Says what a thread is in during a piece, as far as that decides what the thread may be waiting for.
enum class ThreadState : std::uint8_t {
    /// The thread is in an op or a call, which waits only if it is known to.
    Working,
    /// The thread runs a Python function's own code.
    Interpreting,
    /// The thread is in an annotation or a built-in function, where anything may happen without being recorded.
    Opaque,
    /// The thread is in nothing at all, or in a built-in that waits on a lock.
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
    /// Maps each slice of a stream or an executor to its first piece. It holds none for any other slice.
    Column<SliceId, PieceId> pieceOfSlice;
    /// Maps each launch call to the earliest kernel or copy that it started. It holds none for any other slice.
    Column<SliceId, SliceId> firstWorkOf;
    Column<LaneId, ResourceId> resourceOfLane;

    Ticks ticks(double micros) const { return static_cast<Ticks>(micros * static_cast<double>(profile.ticksPerMicro)); }

    void addEdge(PieceId target, Point source, Edge::Kind kind) { m_edges.push_back({target, {source, kind}}); }
    /// Records that a thread's piece is blocked until `source`. The piece keeps only the rest of its time, which is at
    /// least a tick.
    void blockUntil(PieceId target, Point source, Edge::Kind kind);
    /// Gives the graph its edges. An edge whose source lies in time that was later found to be blocked gets the last
    /// point before that time as its source.
    void finish();

private:
    std::vector<std::pair<PieceId, Edge>> m_edges;
};

/// Fills the graph's resources, pieces and ranks.
void cutIntoPieces(GraphDraft& draft);

Completions acceleratorCompletions(const DependencyGraph& graph, RankId rank);
/// Adds the edges that lead into the work on one rank's streams.
void linkStreams(GraphDraft& draft, RankId rank, const Completions& acceleratorWork);
/// Adds the edges that lead into one rank's calls which wait for the accelerator.
void linkWaitingCalls(GraphDraft& draft, RankId rank, const Completions& acceleratorWork);
/// Adds the edges by which one rank's threads wait for each other.
void linkThreads(GraphDraft& draft, RankId rank, const Completions& acceleratorWork);
/// Adds the edges that lead into the slices of one rank's executors. `flows` is null if no op has recorded inputs.
void linkExecutors(GraphDraft& draft, RankId rank, const FlowIndex* flows);

} // namespace opscope
