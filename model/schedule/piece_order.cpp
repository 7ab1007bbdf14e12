#include "schedule/graph_draft.h"

namespace opscope {
namespace {

/// Goes along each resource, and turns to another only as far as a piece needs it, so nothing has to be sorted.
class PieceOrderer {
public:
    PieceOrderer(DependencyGraph& graph, const Progress& progress)
        : m_graph(graph), m_progress(progress), m_isWanted(graph.resources.size()),
          m_arrivedCounts(graph.rendezvousCount)
    {
        for (const Resource& resource : graph.resources)
            m_next.emplace_back(resource.pieces.first);
    }

    void orderAll()
    {
        for (const Resource& resource : m_graph.resources) {
            if (!resource.pieces.empty())
                want(PieceId(resource.pieces.last - 1));
            while (!m_goals.empty())
                advance();
        }
    }

private:
    ResourceId resourceOf(PieceId piece) const { return m_graph.pieces[piece].resource; }
    bool isOrdered(PieceId piece) const { return piece < m_next[resourceOf(piece)]; }

    void want(PieceId goal)
    {
        m_goals.push_back(goal);
        m_isWanted[resourceOf(goal)] = true;
    }

    void dropGoal()
    {
        m_isWanted[resourceOf(m_goals.back())] = false;
        m_goals.pop_back();
    }

    PieceId firstUnorderedSource(PieceId piece)
    {
        for (const Edge& edge : m_graph.edges[piece]) {
            if (!isOrdered(edge.source.piece))
                return edge.source.piece;
            if (!edge.rendezvous)
                continue;
            const std::span<const Arrival> arrivals = m_graph.arrivals[edge.rendezvous];
            for (std::uint32_t& count = m_arrivedCounts[edge.rendezvous]; count < arrivals.size(); ++count) {
                if (!isOrdered(arrivals[count].piece))
                    return arrivals[count].piece;
            }
        }
        return {};
    }

    /// Orders the pieces up to the latest goal, or as many as need nothing else, and then wants what the next one
    /// needs.
    void advance()
    {
        m_progress.check();
        const PieceId goal = m_goals.back();
        PieceId& next = m_next[resourceOf(goal)];
        const std::uint32_t first = next.index;
        PieceId needed;
        for (; !(goal < next); ++next.index) {
            needed = firstUnorderedSource(next);
            if (needed)
                break;
        }
        if (next.index > first)
            m_graph.order.push_back({first, next.index});

        if (!needed)
            dropGoal();
        else if (m_isWanted[resourceOf(needed)])
            breakCycle();
        else
            want(needed);
    }

    /// Takes the rendezvous from the latest piece that waits at one. Every other edge leads forward in time, so each
    /// cycle passes through a rendezvous.
    void breakCycle()
    {
        for (; !m_goals.empty(); dropGoal()) {
            const std::span<Edge> edges = m_graph.edges[m_next[resourceOf(m_goals.back())]];
            if (!edges.empty() && edges.front().rendezvous) {
                edges.front().rendezvous = {};
                return;
            }
        }
    }

    DependencyGraph& m_graph;
    const Progress& m_progress;
    /// Holds for each resource its first piece that has not been ordered.
    Column<ResourceId, PieceId> m_next;
    /// Holds the pieces that are wanted, each for the sake of the one before it. No two are of one resource.
    std::vector<PieceId> m_goals;
    Column<ResourceId, bool> m_isWanted;
    /// Counts each rendezvous's leading arrivals that are known to be ordered.
    Column<RendezvousId, std::uint32_t> m_arrivedCounts;
};

} // namespace

void orderPieces(DependencyGraph& graph, const Progress& progress)
{
    PieceOrderer(graph, progress).orderAll();
}

} // namespace opscope
