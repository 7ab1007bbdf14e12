#include "schedule/graph_draft.h"

namespace opscope {
namespace {

using Kind = Resource::Kind;

/// Adds the edges between one rank's threads. No trace records that one thread waits for another, so that is inferred
/// from when the threads stop and start.
class ThreadLinker {
public:
    ThreadLinker(GraphDraft& draft, RankId rank, const Completions& acceleratorWork)
        : m_draft(draft), m_graph(draft.graph), m_rank(draft.graph.ranks[rank]), m_acceleratorWork(acceleratorWork),
          m_shortestWait(draft.ticks(inference::kShortestWaitMicros)), m_autogradWork(pausesOf(Kind::AutogradThread)),
          m_helperWork(pausesOf(Kind::HelperThread))
    {
    }

    void linkAll()
    {
        // The other threads copy from the main thread's pieces, so they are linked before those pieces are cut.
        for (const ResourceId id : m_rank.resources) {
            const Resource& thread = m_graph.resources[id];
            if (thread.isThread() && thread.kind != Kind::MainThread)
                forEachUnseen(thread, [&](PieceId piece) { linkOther(piece); });
        }
        forEachUnseen(m_graph.resources[m_rank.mainThread], [&](PieceId piece) { linkMain(piece); });
    }

private:
    /// Returns the points at which threads of this kind stop working and go on to do nothing that is recorded.
    Completions pausesOf(Kind kind) const
    {
        std::vector<Point> ends;
        for (const ResourceId id : m_rank.resources) {
            const Resource& thread = m_graph.resources[id];
            for (const PieceId piece : thread.kind == kind ? thread.pieces : IdRange<PieceId>()) {
                const PieceId next(piece.index + 1);
                const bool goesOn = next.index < thread.pieces.last && m_draft.states[next] == ThreadState::Working;
                if (m_draft.states[piece] == ThreadState::Working && !goesOn)
                    ends.push_back({piece, m_graph.pieces[piece].time.end});
            }
        }
        return Completions(std::move(ends));
    }

    template <class Use>
    void forEachUnseen(const Resource& thread, Use use) const
    {
        for (const PieceId piece : thread.pieces) {
            m_draft.progress.check();
            if (m_draft.states[piece] != ThreadState::Working)
                use(piece);
        }
    }

    /// Says whether the thread goes on soon after `work` ends. Soon means within 1/`fraction` of the time that the
    /// thread had been waiting until then.
    static bool wakes(Point work, Interval pause, Ticks fraction)
    {
        return work.piece && pause.end - work.time <= (work.time - pause.start) / fraction;
    }

    /// Returns the end of the accelerator work that a thread waited for in `pause` without a recorded call. The point
    /// has no piece if there is no such work. A runtime that `limitsQueue` holds its caller back while the accelerator
    /// still has work.
    Point awaitedAcceleratorWork(Interval pause, bool limitsQueue = false) const
    {
        if (pause.length() < m_draft.ticks(inference::kLongPauseMicros))
            return {};
        const Point work = m_acceleratorWork.latestIn(pause.start, pause.end);
        if (!wakes(work, pause, inference::kWakeFractionForAccelerator))
            return {};
        if (limitsQueue && pause.length() >= m_draft.ticks(inference::kLongestDispatchMicros))
            return work;
        // A stream that is still busy has merely finished one more kernel.
        const PieceId next(work.piece.index + 1);
        const bool isDrained =
            next.index == m_graph.resourceOf(work.piece).pieces.last || m_graph.pieces[next].time.start >= pause.end;
        return isDrained ? work : Point();
    }

    /// Returns the end of the helper thread's work that the main thread waited for in `pause`. The point has no piece
    /// if there is no such work.
    Point awaitedHelperWork(Interval pause, ThreadState state) const
    {
        const Point work = m_helperWork.latestIn(pause.start, pause.end);
        if (state != ThreadState::Interpreting)
            return state == ThreadState::Parked || wakes(work, pause, inference::kWakeFractionForThread) ? work
                                                                                                         : Point();
        // A function's own code waits for nothing, but its call that waits for gloo need not have been recorded.
        const bool endsWithGloo = wakes(work, pause, inference::kWakeFractionForAccelerator) &&
                                  m_graph.pieces[work.piece].owner.activity == Activity::Communication;
        return endsWithGloo ? work : Point();
    }

    static Point later(Point a, Point b) { return !a.piece || (b.piece && b.time > a.time) ? b : a; }

    /// Says whether the piece is in a runtime that records no ops, or waits for one.
    bool isInRuntime(PieceId piece) const
    {
        const Owner& owner = m_graph.pieces[piece].owner;
        return m_draft.slices.any(WorkKind::Dispatch) && !owner.slice &&
               (owner.activity == Activity::Launching || (owner.frame && m_draft.states[piece] == ThreadState::Parked));
    }

    void linkMain(PieceId piece)
    {
        const Interval pause = m_graph.pieces[piece].time;
        const ThreadState state = m_draft.states[piece];
        if (pause.length() < m_shortestWait)
            return;

        Point awaited = m_autogradWork.latestIn(pause.start, pause.end);
        if (!awaited.piece) {
            awaited = awaitedHelperWork(pause, state);
            if (state != ThreadState::Interpreting)
                awaited = later(awaited, awaitedAcceleratorWork(pause, isInRuntime(piece)));
        }
        if (awaited.piece)
            m_draft.blockUntil(piece, awaited, Edge::Kind::Handover);
    }

    /// Links a piece of a thread other than the main one. A parked thread is woken by the last thing that another
    /// thread did. The time from then on is spent in whatever the main thread is in, such as the call of `backward`.
    void linkOther(PieceId piece)
    {
        Piece& parked = m_graph.pieces[piece];
        const Interval pause = parked.time;
        const PieceId onMain = m_graph.pointAt(m_rank.mainThread, pause.end).piece;
        if (m_draft.states[piece] != ThreadState::Parked || !onMain)
            return;
        const bool isMainPassive = m_draft.states[onMain] != ThreadState::Working;
        parked.owner = isMainPassive ? m_graph.pieces[onMain].owner : Owner();

        Point waker = m_graph.previousOf(onMain);
        if (!isMainPassive)
            waker = {onMain, pause.end};
        waker = later(waker, m_autogradWork.latestIn(pause.start, pause.end));
        waker = later(waker, m_helperWork.latestIn(pause.start, pause.end));
        waker = later(waker, awaitedAcceleratorWork(pause));
        if (pause.length() >= m_shortestWait && waker.piece && waker.time > pause.start)
            m_draft.blockUntil(piece, waker, Edge::Kind::Handover);
        else if (m_graph.resourceOf(piece).kind == Kind::AutogradThread && m_graph.previousOf(piece).piece)
            parked.owner.activity = m_rank.hasAcceleratorWork ? Activity::Launching : Activity::HostCompute;
    }

    GraphDraft& m_draft;
    DependencyGraph& m_graph;
    const RankGraph& m_rank;
    const Completions& m_acceleratorWork;
    Ticks m_shortestWait;
    Completions m_autogradWork;
    Completions m_helperWork;
};

} // namespace

void linkThreads(GraphDraft& draft, RankId rank, const Completions& acceleratorWork)
{
    if (draft.graph.ranks[rank].mainThread)
        ThreadLinker(draft, rank, acceleratorWork).linkAll();
}

} // namespace opscope
