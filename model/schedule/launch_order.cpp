#include "schedule/launch_order.h"

namespace opscope {

LaunchOrder::LaunchOrder(const GraphDraft& draft, RankId rank) : m_graph(draft.graph)
{
    for (const ResourceId stream : m_graph.ranks[rank].resources) {
        if (m_graph.resources[stream].kind != Resource::Kind::Stream)
            continue;
        std::vector<Ticks>& times = m_times[stream];
        Ticks latest = -1;
        for (const PieceId piece : m_graph.resources[stream].pieces) {
            if (const SliceId call = draft.slices.launcher[m_graph.pieces[piece].owner.slice])
                latest = std::max(latest, draft.slices.start[call]);
            times.push_back(latest);
        }
    }
}

std::uint32_t LaunchOrder::boundaryAt(ResourceId stream, Ticks time) const
{
    const std::vector<Ticks>& times = m_times.at(stream);
    const auto earlierCount = static_cast<std::uint32_t>(std::ranges::lower_bound(times, time) - times.begin());
    return m_graph.resources[stream].pieces.first + earlierCount;
}

PieceId LaunchOrder::lastBefore(ResourceId stream, Ticks time) const
{
    if (!m_times.contains(stream))
        return {};
    const std::uint32_t boundary = boundaryAt(stream, time);
    return boundary > m_graph.resources[stream].pieces.first ? PieceId(boundary - 1) : PieceId();
}

PieceId LaunchOrder::firstFrom(ResourceId stream, Ticks time) const
{
    if (!m_times.contains(stream))
        return {};
    const std::uint32_t boundary = boundaryAt(stream, time);
    return boundary < m_graph.resources[stream].pieces.last ? PieceId(boundary) : PieceId();
}

Ticks LaunchOrder::timeOf(PieceId work) const
{
    return m_times.at(m_graph.pieces[work].resource)[work.index - m_graph.resourceOf(work).pieces.first];
}

bool couldHaveWaited(const GraphDraft& draft, PieceId target, PieceId source)
{
    // Times that were rounded to microseconds may overlap by that much.
    const Interval awaited = draft.graph.pieces[source].time;
    const Ticks start = draft.graph.pieces[target].time.start;
    return awaited.start < start && awaited.end <= start + draft.ticks(1);
}

bool addStreamWait(GraphDraft& draft, PieceId target, PieceId source)
{
    if (!couldHaveWaited(draft, target, source))
        return false;
    draft.addEdge(target, draft.graph.endOf(source), Edge::Kind::Handover);
    Ticks& until = draft.linksOf(target).streamWaits[target].until;
    until = std::max(until, draft.graph.pieces[source].time.end);
    return true;
}

} // namespace opscope
