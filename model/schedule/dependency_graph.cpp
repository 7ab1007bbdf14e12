#include "schedule/dependency_graph.h"

#include "base/parallel.h"
#include "ranks/job.h"
#include "schedule/graph_draft.h"

namespace opscope {

DependencyGraph::DependencyGraph(const ProfileIndex& index, const Progress& progress)
    : ranks(index.profile().ranks.size())
{
    const Profile& profile = index.profile();
    GraphDraft draft(profile, *this, progress);
    cutIntoPieces(draft);
    forEachOnAllCores(ranks.size(), [&](std::size_t position, std::size_t /*worker*/) {
        const RankId rank(position);
        const Completions acceleratorWork = acceleratorCompletions(*this, rank);
        linkStreamWaits(draft, rank);
        linkStreams(draft, rank, acceleratorWork);
        linkWaitingCalls(draft, rank, acceleratorWork);
        linkThreads(draft, rank, acceleratorWork);
        linkFlagPolling(draft, rank);
        linkExecutors(draft, rank, profile.inputs.empty() ? nullptr : &flowsOf(index));
        draft.settleEdges(rank);
    });
    if (profile.slices.any(WorkKind::Collective))
        linkCollectives(draft, jobOf(index));
    edges = Groups<PieceId, Edge>(pieces.size(), [&](auto add) {
        for (const GraphDraft::RankLinks& links : draft.links) {
            for (const auto& [target, edge] : links.edges)
                add(target, edge);
        }
    });
    orderPieces(*this, progress);
}

Point DependencyGraph::pointAt(ResourceId resource, Ticks time) const
{
    const IdRange<PieceId> range = resources[resource].pieces;
    const auto first = pieces.begin() + range.first;
    const auto later = std::partition_point(first, pieces.begin() + range.last,
                                            [&](const Piece& piece) { return piece.time.start < time; });
    if (later == first)
        return {};
    const PieceId piece(static_cast<std::size_t>(later - pieces.begin()) - 1);
    return {piece, std::min(time, pieces[piece].time.end)};
}

const DependencyGraph& dependenciesOf(const ProfileIndex& index, const Progress& progress)
{
    return index.cached<DependencyGraph>([&] { return DependencyGraph(index, progress); });
}

} // namespace opscope
