/// Joins the ranks into one graph. A call of a collective waits for the participants that it needs, and then transfers.
/// The wait belongs to no piece, so in a replay it shrinks when the late rank gets faster.

#include "ranks/job.h"
#include "schedule/graph_draft.h"

#include <cmath>

namespace opscope {
namespace {

class CollectiveLinker {
public:
    CollectiveLinker(GraphDraft& draft, const Job& job)
        : m_draft(draft), m_graph(draft.graph), m_job(job), m_cuts(job.calls.size())
    {
    }

    void linkAll()
    {
        for (const Job::Match& match : m_job.matches) {
            m_draft.progress.check();
            for (const CallId call : match.calls)
                m_cuts[call] = cutOf(m_job.calls[call]);
            // A wait for a call that has no piece cannot be replayed, and stays part of the transfer.
            for (const CallId call : match.calls) {
                if (const CallId awaited = m_job.calls[call].awaited; awaited && !m_cuts[awaited].piece)
                    m_cuts[call].wait = 0;
            }
            std::vector<CallId> calls = match.calls;
            std::erase_if(calls, [&](CallId call) { return !m_cuts[call].piece; });
            if (calls.empty())
                continue;
            const CollectiveKind kind = m_job.shapes[m_job.calls[calls.front()].shape].kind;
            if (waitsForAllRanks(kind))
                linkAllRanks(std::move(calls));
            else
                linkOneWay(calls, kind);
        }
        if (m_graph.rendezvousCount > 0)
            cutPieces();
    }

private:
    /// Says where a call is cut in two. Its piece is none if it has none that is long enough.
    struct Cut {
        PieceId piece;
        Ticks wait = 0;
        RendezvousId rendezvous;
    };

    Interval timeOf(CallId call) const { return m_graph.pieces[m_cuts[call].piece].time; }

    Cut cutOf(const Job::Call& call) const
    {
        const ResourceId resource = m_draft.resourceOfLane[m_draft.slices.lane[call.slice]];
        if (!resource || m_graph.resources[resource].kind == Resource::Kind::Executor)
            return {};
        const Ticks transferStart = m_draft.slices.start[call.slice] +
                                    std::llround(call.waitMicros * static_cast<double>(m_draft.profile.ticksPerMicro));
        // Ops inside a call of gloo cut it into several pieces, and the wait is in the one in which it ends.
        const PieceId piece = m_graph.resources[resource].isThread()
                                  ? m_graph.pointAt(resource, transferStart + 1).piece
                                  : m_draft.pieceOfSlice[call.slice];
        if (!piece || m_graph.pieces[piece].owner.slice != call.slice)
            return {};

        // The arrival and the transfer each take a tick at least, and both must start before the next piece does.
        Interval time = m_graph.pieces[piece].time;
        if (const PieceId next(piece.index + 1); next.index < m_graph.resources[resource].pieces.last)
            time.end = std::min(time.end, m_graph.pieces[next].time.start);
        if (time.length() < 2)
            return {};
        return {piece, std::clamp<Ticks>(transferStart - time.start, 0, time.length() - 2)};
    }

    RendezvousId newRendezvous() { return RendezvousId(m_graph.rendezvousCount++); }

    void addArrival(RendezvousId rendezvous, CallId call, Ticks slack)
    {
        m_arrivals.push_back({rendezvous, {m_cuts[call].piece, slack}});
    }

    /// Gives all calls one rendezvous, which keeps the graph linear in the number of ranks.
    void linkAllRanks(std::vector<CallId> calls)
    {
        std::ranges::stable_sort(calls, {},
                                 [&](CallId call) { return std::pair(m_cuts[call].wait, -timeOf(call).start); });
        const RendezvousId rendezvous = newRendezvous();
        m_cuts[calls.front()].wait = 0;
        for (const CallId call : calls) {
            m_cuts[call].rendezvous = rendezvous;
            addArrival(rendezvous, call, m_cuts[call].wait);
        }
    }

    /// Returns the root of a broadcast or a scatter. No trace names it. It is the call that was waited for, or else the
    /// first to end.
    CallId senderAmong(const std::vector<CallId>& calls) const
    {
        const auto last = std::ranges::find_if(calls, [&](CallId call) { return m_job.calls[call].isLast; });
        return last != calls.end() ? *last : std::ranges::min(calls, {}, [&](CallId call) { return timeOf(call).end; });
    }

    /// Returns the root of a reduce or a gather, which cannot end before the others have sent.
    CallId receiverAmong(const std::vector<CallId>& calls) const
    {
        return std::ranges::max(calls, {}, [&](CallId call) { return std::pair(timeOf(call).end, m_cuts[call].wait); });
    }

    /// Gives each call a rendezvous of its own, with the call that it waited for and those whose data it needs.
    void linkOneWay(const std::vector<CallId>& calls, CollectiveKind kind)
    {
        const bool goesToRoot = kind == CollectiveKind::Reduce || kind == CollectiveKind::Gather;
        const bool comesFromRoot = kind == CollectiveKind::Broadcast || kind == CollectiveKind::Scatter;
        const CallId receiver = goesToRoot ? receiverAmong(calls) : CallId();
        const CallId sender = comesFromRoot ? senderAmong(calls) : CallId();
        // A send blocks its stream until the peer receives. Of more than two calls, the peers are not known.
        const bool isPair = kind == CollectiveKind::SendReceive && calls.size() == 2;

        for (const CallId call : calls) {
            Cut& cut = m_cuts[call];
            cut.rendezvous = newRendezvous();
            if (cut.wait > 0)
                addArrival(cut.rendezvous, m_job.calls[call].awaited, 0);
            if (sender)
                needIfInTime(call, sender);
            for (const CallId other : call == receiver || isPair ? std::span(calls) : std::span<const CallId>())
                needIfInTime(call, other);
        }
    }

    /// Makes `call` need `other`, which did not hold it up, unless it had ended before `other` arrived.
    void needIfInTime(CallId call, CallId other)
    {
        const Ticks transferStart = timeOf(call).start + m_cuts[call].wait;
        if (other != call && timeOf(other).start < timeOf(call).end)
            addArrival(m_cuts[call].rendezvous, other, std::max<Ticks>(transferStart - timeOf(other).start, 0));
    }

    /// Puts each transfer after its arrival, and gives all that refers to pieces their new ids.
    void cutPieces()
    {
        std::erase_if(m_cuts, [](const Cut& cut) { return !cut.rendezvous; });
        std::sort(m_cuts.begin(), m_cuts.end(), [](const Cut& a, const Cut& b) { return a.piece < b.piece; });
        Column<PieceId, Piece>& pieces = m_graph.pieces;
        // One more entry stands for the end of the last resource.
        Column<PieceId, PieceId> newIds(pieces.size() + 1);
        auto nextCut = m_cuts.begin();
        for (const PieceId piece : newIds.ids()) {
            newIds[piece] = PieceId(piece.index + static_cast<std::size_t>(nextCut - m_cuts.begin()));
            if (nextCut != m_cuts.end() && nextCut->piece == piece)
                ++nextCut;
        }

        PieceId moved(pieces.size() - 1);
        pieces.resize(pieces.size() + m_cuts.size());
        for (; moved; --moved.index)
            pieces[newIds[moved]] = pieces[moved];
        for (Resource& resource : m_graph.resources)
            resource.pieces = {newIds[PieceId(resource.pieces.first)].index,
                               newIds[PieceId(resource.pieces.last)].index};
        for (const Cut& cut : m_cuts) {
            Piece& arrival = pieces[newIds[cut.piece]];
            Piece& transfer = pieces[PieceId(newIds[cut.piece].index + 1)];
            transfer = arrival;
            arrival.time.end = arrival.time.start + 1;
            transfer.time.start = arrival.time.end + cut.wait;
        }

        for (GraphDraft::RankLinks& links : m_draft.links) {
            for (auto& [target, edge] : links.edges) {
                target = newIds[target];
                const PieceId first = newIds[edge.source.piece];
                const PieceId last(newIds[PieceId(edge.source.piece.index + 1)].index - 1);
                const bool isInLast = edge.source.time > pieces[last].time.start;
                edge.source = isInLast ? Point{last, edge.source.time} : m_graph.endOf(first);
            }
        }
        for (const Cut& cut : m_cuts) {
            const PieceId arrival = newIds[cut.piece];
            m_draft.linksOf(arrival).edges.push_back(
                {PieceId(arrival.index + 1), {m_graph.endOf(arrival), Edge::Kind::Collective, cut.rendezvous}});
        }
        m_graph.arrivals = Groups<RendezvousId, Arrival>(m_graph.rendezvousCount, [&](auto add) {
            for (const auto& [rendezvous, arrival] : m_arrivals)
                add(rendezvous, {newIds[arrival.piece], arrival.slack});
        });
    }

    GraphDraft& m_draft;
    DependencyGraph& m_graph;
    const Job& m_job;
    Column<CallId, Cut> m_cuts;
    std::vector<std::pair<RendezvousId, Arrival>> m_arrivals;
};

} // namespace

void linkCollectives(GraphDraft& draft, const Job& job)
{
    CollectiveLinker(draft, job).linkAll();
}

} // namespace opscope
