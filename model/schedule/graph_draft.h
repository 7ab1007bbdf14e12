#pragma once

#include "passes/work_names.h"
#include "schedule/dependency_graph.h"
#include "schedule/thresholds.h"

#include <absl/container/flat_hash_map.h>

/// The stages that build a dependency graph share these declarations.
namespace opscope {

struct Job;

/// Holds the ends of some pieces in order of time, to look up what ended last before a given time.
class Completions {
public:
    Completions() = default;
    explicit Completions(std::vector<Point> ends);

    /// Returns the ends that are at or before `time`.
    std::span<const Point> upTo(Ticks time) const;
    /// Returns the ends that are after `time`.
    std::span<const Point> after(Ticks time) const { return std::span(m_ends).subspan(upTo(time).size()); }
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
    /// Maps each launch call to the earliest kernel or copy that it started on its own rank. It holds none for any
    /// other slice.
    Column<SliceId, SliceId> firstWorkOf;
    Column<LaneId, ResourceId> resourceOfLane;
    Groups<RankId, const RecordedWait*> recordedWaits;

    /// Says what is known about the waits of a stream's piece for other streams.
    struct StreamWait {
        Ticks until = 0;
        bool isRecorded = false;
    };
    /// Holds what has been found about the waits of one rank. The stages that link a rank change only this and the
    /// rank's own pieces, so ranks can be linked at the same time.
    struct RankLinks {
        /// Holds each edge with the piece that waits.
        std::vector<std::pair<PieceId, Edge>> edges;
        absl::flat_hash_map<PieceId, StreamWait> streamWaits;
        /// Holds the work that a call of the host is recorded to wait for. It is empty if that work ended unrecorded.
        absl::flat_hash_map<SliceId, std::vector<PieceId>> awaitedByCall;
    };
    Column<RankId, RankLinks> links;

    RankLinks& linksOf(PieceId piece) { return links[graph.resourceOf(piece).rank]; }
    /// Returns the purpose of a runtime call, or `Other` for any other slice and for none.
    CallPurpose purposeOf(SliceId slice) const
    {
        return slice && slices.kind[slice] == SliceKind::Cpu ? m_purposes[slices.op[slice]] : CallPurpose::Other;
    }
    Ticks ticks(double micros) const { return static_cast<Ticks>(micros * static_cast<double>(profile.ticksPerMicro)); }

    void addEdge(PieceId target, Point source, Edge::Kind kind)
    {
        linksOf(target).edges.push_back({target, {source, kind}});
    }
    /// Records that a thread's piece is blocked until `source`. The piece keeps only the rest of its time, which is at
    /// least a tick.
    void blockUntil(PieceId target, Point source, Edge::Kind kind);
    /// Gives each edge whose source lies in time that was later found to be blocked the last point before that time as
    /// its source.
    void settleEdges(RankId rank);

private:
    Column<OpId, CallPurpose> m_purposes;
};

/// Fills the graph's resources, pieces and ranks.
void cutIntoPieces(GraphDraft& draft);

Completions acceleratorCompletions(const DependencyGraph& graph, RankId rank);
/// Adds the edges by which calls and the null stream make one rank's streams wait for each other, and fills
/// `streamWaits` and `awaitedByCall`.
void linkStreamWaits(GraphDraft& draft, RankId rank);
/// Adds the other edges that lead into the work on one rank's streams.
void linkStreams(GraphDraft& draft, RankId rank, const Completions& acceleratorWork);
/// Adds the edges that lead into one rank's calls which wait for the accelerator.
void linkWaitingCalls(GraphDraft& draft, RankId rank, const Completions& acceleratorWork);
/// Adds the edges by which one rank's threads wait for each other.
void linkThreads(GraphDraft& draft, RankId rank, const Completions& acceleratorWork);
/// Joins each loop of queries on the thread that was cut last into one piece, which belongs to the last query.
void joinPollingLoops(GraphDraft& draft, PieceId firstOfThread);
/// Adds the edges by which one rank's threads wait, without any call, for the work that they launched last.
void linkFlagPolling(GraphDraft& draft, RankId rank);
/// Adds the edges that lead into the slices of one rank's executors. `flows` is null if no op has recorded inputs.
void linkExecutors(GraphDraft& draft, RankId rank, const FlowIndex* flows);
/// Cuts each matched call of a collective into its arrival and its transfer, and adds each rendezvous. Pieces get new
/// ids, so of the draft only the edges mean anything afterwards.
void linkCollectives(GraphDraft& draft, const Job& job);
/// Fills the graph's order. Calls that were matched wrongly can wait for each other in a circle, and then one of them
/// loses its rendezvous.
void orderPieces(DependencyGraph& graph, const Progress& progress);

} // namespace opscope
