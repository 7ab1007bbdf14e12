#include "schedule/graph_draft.h"

#include "base/parallel.h"

namespace opscope {
namespace {

/// Returns the point on the launching thread after which `work` may start. The point has no piece if the launch was not
/// recorded on a thread of its rank.
Point launchPointOf(const GraphDraft& draft, SliceId work)
{
    const Slices& slices = draft.slices;
    const SliceId call = slices.launcher[work];
    const bool isOnItsRank = call && draft.profile.rankOf(call) == draft.profile.rankOf(work);
    const ResourceId thread = isOnItsRank ? draft.resourceOfLane[slices.lane[call]] : ResourceId();
    if (!thread || !draft.graph.resources[thread].isThread())
        return {};
    // A call that blocks has launched its work when it starts. All kernels of a CUDA graph have been launched by the
    // time the first one runs.
    const Ticks launched = slices.work[call] == WorkKind::Wait ? slices.start[call] : slices.end(call);
    return draft.graph.pointAt(thread, std::min(launched, slices.start[draft.firstWorkOf[call]]));
}

/// Returns the point of the kernel that made room for `piece` on its GPU by running out of blocks. The point has no
/// piece if no kernel was near its end when `piece` started.
Point pointThatMadeRoom(const GraphDraft& draft, PieceId piece, const Completions& acceleratorWork)
{
    const DependencyGraph& graph = draft.graph;
    const auto gpuOf = [&](PieceId work) { return draft.profile.lanes[graph.resourceOf(work).lane].device; };
    const Ticks start = graph.pieces[piece].time.start;
    const std::span<const Point> later = acceleratorWork.after(start);
    for (const Point end : later.first(std::min(later.size(), inference::kMostSources))) {
        const Piece& running = graph.pieces[end.piece];
        if (running.owner.activity == Activity::DeviceCompute && gpuOf(end.piece) == gpuOf(piece) &&
            running.time.start < start && end.time - start <= running.time.length() / inference::kTailFraction)
            return {end.piece, start};
    }
    return {};
}

/// Infers why `piece` started long after `couldStart`, which is when all that it is known to wait for was over.
void explainDelay(GraphDraft& draft, PieceId piece, Ticks couldStart, bool hasRecordedWaits,
                  const Completions& acceleratorWork)
{
    const DependencyGraph& graph = draft.graph;
    const Ticks eventDelay = draft.ticks(inference::kLongestEventDelayMicros);
    const Ticks start = graph.pieces[piece].time.start;
    const Ticks delay = start - couldStart;

    const Ticks slack = std::max(eventDelay, delay / inference::kWakeFractionForAccelerator);
    const Point justEnded =
        hasRecordedWaits ? Point() : acceleratorWork.latestIn(std::max(couldStart, start - slack), start);
    if (justEnded.piece)
        return draft.addEdge(piece, justEnded, Edge::Kind::Handover);
    if (delay <= eventDelay)
        return;

    const SliceId work = graph.pieces[piece].owner.slice;
    if (launchPointOf(draft, work).piece) {
        const bool needsRoom = graph.pieces[piece].owner.activity != Activity::Copy;
        if (const Point room = needsRoom ? pointThatMadeRoom(draft, piece, acceleratorWork) : Point(); room.piece)
            draft.addEdge(piece, room, Edge::Kind::Handover);
        return;
    }

    // A TPU's programs have no launches, and after a pause it is the host that starts one.
    const ResourceId host = graph.ranks[graph.resourceOf(piece).rank].mainThread;
    if (const Point onHost = host ? graph.pointAt(host, start) : Point(); onHost.piece)
        draft.addEdge(piece, onHost, Edge::Kind::Launch);
}

} // namespace

void linkStreams(GraphDraft& draft, RankId rank, const Completions& acceleratorWork)
{
    const Ticks usualDelay = draft.ticks(inference::kLongestLaunchDelayMicros);
    const Ticks eventDelay = draft.ticks(inference::kLongestEventDelayMicros);
    const Ticks usualGap = draft.ticks(inference::kLongestQueuedGapMicros);
    const auto& streamWaits = draft.links[rank].streamWaits;
    const DependencyGraph& graph = draft.graph;

    for (const ResourceId stream : graph.ranks[rank].resources) {
        if (graph.resources[stream].kind != Resource::Kind::Stream)
            continue;
        const IdRange<PieceId> pieces = graph.resources[stream].pieces;
        std::vector<Point> launches(pieces.size());
        forEachRowOnAllCores(pieces, [&](PieceId piece) {
            launches[piece.index - pieces.first] = launchPointOf(draft, graph.pieces[piece].owner.slice);
        });
        for (const PieceId piece : pieces) {
            draft.progress.check();
            const Ticks start = graph.pieces[piece].time.start;
            const Point launch = launches[piece.index - pieces.first];
            const Point previous = graph.previousOf(piece);
            if (launch.piece)
                draft.addEdge(piece, launch, Edge::Kind::Launch);
            const bool followsLaunch = launch.piece && start - launch.time <= usualDelay;
            if (followsLaunch || (previous.piece && start - previous.time <= usualGap))
                continue;

            const auto found = streamWaits.find(piece);
            const GraphDraft::StreamWait known = found == streamWaits.end() ? GraphDraft::StreamWait() : found->second;
            const bool followsWait = known.until > 0 && start - known.until <= eventDelay;
            if (!followsWait)
                explainDelay(draft, piece, std::max({launch.time, previous.time, known.until}), known.isRecorded,
                             acceleratorWork);
        }
    }
}

void linkExecutors(GraphDraft& draft, RankId rank, const FlowIndex* flows)
{
    const Ticks longPause = draft.ticks(inference::kLongPauseMicros);
    const DependencyGraph& graph = draft.graph;
    const auto endsOf = [&](ResourceId resource, std::vector<Point>& ends) {
        for (const PieceId piece : graph.resources[resource].pieces)
            ends.push_back({piece, graph.pieces[piece].time.end});
    };
    std::vector<ResourceId> executors;
    std::vector<Point> allEnds;
    for (const ResourceId resource : graph.ranks[rank].resources) {
        if (graph.resources[resource].kind == Resource::Kind::Executor) {
            executors.push_back(resource);
            endsOf(resource, allEnds);
        }
    }
    const Completions anywhere(std::move(allEnds));

    for (const ResourceId executor : executors) {
        std::vector<Point> ownEnds;
        endsOf(executor, ownEnds);
        const Completions onDevice(std::move(ownEnds));
        for (const PieceId piece : graph.resources[executor].pieces) {
            draft.progress.check();
            const SliceId slice = graph.pieces[piece].owner.slice;
            const Ticks start = graph.pieces[piece].time.start;
            Ticks couldStart = -1;
            const auto waitFor = [&](Point source, Edge::Kind kind) {
                if (!source.piece)
                    return;
                draft.addEdge(piece, source, kind);
                couldStart = std::max(couldStart, source.time);
            };

            const SliceId launch = draft.slices.launcher[slice];
            if (!launch || !draft.pieceOfSlice[launch])
                waitFor(launchPointOf(draft, slice), Edge::Kind::Launch);
            else if (draft.slices.start[launch] < start)
                waitFor({draft.pieceOfSlice[launch], std::min(draft.slices.end(launch), start)}, Edge::Kind::Launch);
            for (const Flow& flow : flows != nullptr ? flows->into(slice) : std::span<const Flow>()) {
                // An op is scheduled while the kernels of its inputs still run, and does not wait for those.
                if (draft.slices.end(flow.from) <= start)
                    waitFor({draft.pieceOfSlice[flow.from], draft.slices.end(flow.from)}, Edge::Kind::Handover);
            }
            waitFor(onDevice.latestIn(-1, start), Edge::Kind::Handover);
            // The graph lacks the sends and receives between devices, so an op that starts after a long pause is taken
            // to have waited for whatever ended last on any executor.
            if (start - couldStart > longPause)
                waitFor(anywhere.latestIn(couldStart, start), Edge::Kind::Handover);
        }
    }
}

} // namespace opscope
