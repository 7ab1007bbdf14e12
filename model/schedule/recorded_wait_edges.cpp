/// Turns what the producer recorded about waits into edges, by CUDA's rules. A wait that delayed nothing is an edge
/// too, since it limits what a faster program could gain.

#include "schedule/launch_order.h"

#include <map>

namespace opscope {
namespace {

class RecordedWaitLinker {
public:
    RecordedWaitLinker(GraphDraft& draft, const LaunchOrder& order)
        : m_draft(draft), m_graph(draft.graph), m_order(order)
    {
    }

    /// Links one wait whose awaited stream is known. Waits must come in the order of their calls.
    void link(const RecordedWait& wait)
    {
        // Some versions of PyTorch name an event's last record, even if that came after the wait.
        const Ticks called = m_draft.slices.start[wait.call];
        const Ticks recorded = wait.eventRecord ? std::min(m_draft.slices.start[wait.eventRecord], called) : called;
        std::vector<PieceId> sources = unfinishedAt(*wait.awaited, recorded);
        if (!wait.waiting) {
            m_draft.links[m_draft.profile.rankOf(wait.call)].awaitedByCall[wait.call] = std::move(sources);
            return;
        }

        if (const PieceId target = m_order.firstFrom(streamOf(*wait.waiting), called)) {
            bool isBorneOut = true;
            for (const PieceId source : sources) {
                if (m_graph.pieces[source].resource != m_graph.pieces[target].resource)
                    isBorneOut = addStreamWait(m_draft, target, source) && isBorneOut;
            }
            m_draft.linksOf(target).streamWaits[target].isRecorded |= isBorneOut;
        }
        std::ranges::copy(unfinishedAt(*wait.waiting, called), std::back_inserter(sources));
        m_history[wait.waiting->key()].push_back({called, lastOfEachStream(std::move(sources))});
    }

private:
    /// Holds the work that a stream stands behind from the time of a wait until its next launch.
    struct AfterWait {
        Ticks time = 0;
        std::vector<PieceId> work;
    };

    ResourceId streamOf(const StreamName& name) const
    {
        return name.lane ? m_draft.resourceOfLane[name.lane] : ResourceId();
    }

    /// Returns the work that must end before the stream gets to where the host's calls were at `time`. That is the last
    /// work launched on it, and whatever it has been made to wait for since.
    std::vector<PieceId> unfinishedAt(const StreamName& name, Ticks time)
    {
        const PieceId last = m_order.lastBefore(streamOf(name), time);
        const std::vector<AfterWait>& history = m_history[name.key()];
        const auto later = std::ranges::upper_bound(history, time, {}, &AfterWait::time);
        if (later != history.begin() && (!last || std::prev(later)->time > m_order.timeOf(last)))
            return std::prev(later)->work;
        return last ? std::vector{last} : std::vector<PieceId>();
    }

    std::vector<PieceId> lastOfEachStream(std::vector<PieceId> work) const
    {
        std::sort(work.rbegin(), work.rend());
        const auto areOfOneStream = [&](PieceId a, PieceId b) {
            return m_graph.pieces[a].resource == m_graph.pieces[b].resource;
        };
        work.erase(std::unique(work.begin(), work.end(), areOfOneStream), work.end());
        std::ranges::stable_sort(work, std::greater(), [&](PieceId piece) { return m_graph.pieces[piece].time.end; });
        work.resize(std::min(work.size(), inference::kMostSources));
        return work;
    }

    GraphDraft& m_draft;
    const DependencyGraph& m_graph;
    const LaunchOrder& m_order;
    std::map<std::pair<std::uint32_t, std::int64_t>, std::vector<AfterWait>> m_history;
};

/// Orders the work of each GPU's null stream against that of its blocking streams, as it was launched.
void linkNullStreams(GraphDraft& draft, RankId rank, const LaunchOrder& order)
{
    const DependencyGraph& graph = draft.graph;
    const auto laneOf = [&](PieceId piece) -> const Lane& { return draft.profile.lanes[graph.resourceOf(piece).lane]; };
    std::vector<PieceId> launched;
    for (const ResourceId id : graph.ranks[rank].resources) {
        const Resource& stream = graph.resources[id];
        const bool isOrdered = stream.kind == Resource::Kind::Stream &&
                               draft.profile.lanes[stream.lane].streamKind != StreamKind::Independent;
        for (const PieceId piece : isOrdered ? stream.pieces : IdRange<PieceId>())
            launched.push_back(piece);
    }
    std::ranges::stable_sort(launched, {}, [&](PieceId piece) { return order.timeOf(piece); });

    struct SinceNull {
        PieceId onNullStream;
        std::map<ResourceId, PieceId> onBlockingStreams;
    };
    std::map<DeviceId, SinceNull> latestOfGpu;
    for (const PieceId piece : launched) {
        SinceNull& latest = latestOfGpu[laneOf(piece).device];
        if (laneOf(piece).streamKind == StreamKind::Null) {
            for (const auto& [stream, work] : std::exchange(latest.onBlockingStreams, {}))
                addStreamWait(draft, piece, work);
            latest.onNullStream = piece;
            continue;
        }
        const bool isFirstSince = latest.onBlockingStreams.insert_or_assign(graph.pieces[piece].resource, piece).second;
        if (isFirstSince && latest.onNullStream)
            addStreamWait(draft, piece, latest.onNullStream);
    }
}

} // namespace

void linkStreamWaits(GraphDraft& draft, RankId rank)
{
    const LaunchOrder order(draft, rank);
    const std::span<const RecordedWait*> waits = draft.recordedWaits[rank];
    std::ranges::stable_sort(waits, {}, [&](const RecordedWait* wait) { return draft.slices.start[wait->call]; });

    RecordedWaitLinker linker(draft, order);
    bool recordsStreamWaits = false;
    for (const RecordedWait* wait : waits) {
        draft.progress.check();
        if (wait->awaited)
            linker.link(*wait);
        recordsStreamWaits = recordsStreamWaits || (wait->awaited && wait->waiting);
    }
    linkNullStreams(draft, rank, order);
    if (!recordsStreamWaits)
        inferStreamWaits(draft, rank, order);
}

} // namespace opscope
