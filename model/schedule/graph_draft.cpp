#include "schedule/graph_draft.h"

#include "base/memo.h"

namespace opscope {

Completions::Completions(std::vector<Point> ends) : m_ends(std::move(ends))
{
    // The ends come as a few sorted sequences, which suits a merge sort.
    if (!std::ranges::is_sorted(m_ends, {}, &Point::time))
        std::ranges::stable_sort(m_ends, {}, &Point::time);
}

std::span<const Point> Completions::upTo(Ticks time) const
{
    return {m_ends.begin(), std::ranges::upper_bound(m_ends, time, {}, &Point::time)};
}

Point Completions::latestIn(Ticks from, Ticks to) const
{
    const std::span<const Point> ended = upTo(to);
    return !ended.empty() && ended.back().time > from ? ended.back() : Point();
}

Completions acceleratorCompletions(const DependencyGraph& graph, RankId rank)
{
    std::vector<Point> ends;
    for (const ResourceId resource : graph.ranks[rank].resources) {
        if (graph.resources[resource].kind != Resource::Kind::Stream)
            continue;
        for (const PieceId piece : graph.resources[resource].pieces)
            ends.push_back({piece, graph.pieces[piece].time.end});
    }
    return Completions(std::move(ends));
}

GraphDraft::GraphDraft(const Profile& of, DependencyGraph& into, const Progress& withProgress)
    : profile(of), slices(of.slices), graph(into), progress(withProgress), pieceOfSlice(slices.size()),
      firstWorkOf(slices.size()), resourceOfLane(of.lanes.size()),
      recordedWaits(of.ranks.size(),
                    [&](auto add) {
                        for (const RecordedWait& wait : of.recordedWaits)
                            add(of.rankOf(wait.call), &wait);
                    }),
      links(of.ranks.size())
{
    for (const SliceId slice : slices.ids()) {
        const SliceId launch = slices.launcher[slice];
        if (!launch || of.rankOf(launch) != of.rankOf(slice))
            continue;
        if (!firstWorkOf[launch] || slices.start[slice] < slices.start[firstWorkOf[launch]])
            firstWorkOf[launch] = slice;
    }

    Memo<StringId, CallPurpose> purposeOfType;
    m_purposes.reserve(of.ops.size());
    for (const OpId id : of.ops.ids()) {
        const Op& op = of.ops[id];
        m_purposes.push_back(op.role == OpRole::RuntimeCall
                                 ? purposeOfType.get(op.type, [&] { return purposeOfCall(of.strings[op.type]); })
                                 : CallPurpose::Other);
    }
}

void GraphDraft::blockUntil(PieceId target, Point source, Edge::Kind kind)
{
    Interval& time = graph.pieces[target].time;
    source.time = std::min(source.time, time.end - 1);
    if (source.time <= graph.pieces[source.piece].time.start && !graph.resourceOf(source.piece).isThread())
        return;
    time.start = std::max(time.start, source.time);
    addEdge(target, source, kind);
}

void GraphDraft::settleEdges(RankId rank)
{
    std::vector<std::pair<PieceId, Edge>>& edges = links[rank].edges;
    for (auto& [target, edge] : edges) {
        Point& source = edge.source;
        source.time = std::min(source.time, graph.pieces[target].time.start);
        if (source.time > graph.pieces[source.piece].time.start)
            continue;
        const bool isInExecutor = graph.resourceOf(source.piece).kind == Resource::Kind::Executor;
        source = isInExecutor ? Point() : graph.pointAt(graph.pieces[source.piece].resource, source.time);
    }
    std::erase_if(edges, [](const auto& entry) { return !entry.second.source.piece; });
}

} // namespace opscope
