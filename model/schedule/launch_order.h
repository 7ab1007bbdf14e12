#pragma once

#include "schedule/graph_draft.h"

namespace opscope {

/// Finds the work of one rank's streams by when the host launched it. That order decides what a wait is for.
class LaunchOrder {
public:
    LaunchOrder(const GraphDraft& draft, RankId rank);

    /// Both lookups return none if the stream has no such work, or is none itself.
    PieceId lastBefore(ResourceId stream, Ticks time) const;
    PieceId firstFrom(ResourceId stream, Ticks time) const;
    /// Returns when the work was launched. Work whose launch was not recorded goes with the work before it.
    Ticks timeOf(PieceId work) const;

private:
    /// Returns the id that follows those of the stream's work which was launched before `time`.
    std::uint32_t boundaryAt(ResourceId stream, Ticks time) const;

    const DependencyGraph& m_graph;
    absl::flat_hash_map<ResourceId, std::vector<Ticks>> m_times;
};

/// Makes `target` wait for `source` on another stream, and says whether it did. It does not if the recorded times show
/// that there was no such wait.
bool addStreamWait(GraphDraft& draft, PieceId target, PieceId source);
/// Says whether `source` had ended when `target` started.
bool couldHaveWaited(const GraphDraft& draft, PieceId target, PieceId source);

/// Infers from the order of the calls which record an event and wait for one what each stream waits for.
void inferStreamWaits(GraphDraft& draft, RankId rank, const LaunchOrder& order);

} // namespace opscope
