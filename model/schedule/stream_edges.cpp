#include "schedule/graph_draft.h"

namespace opscope {
namespace {

/// Returns the point on the launching thread after which `work` may start. The point has no piece if the launch was not
/// recorded on a thread.
Point launchPointOf(const GraphDraft& draft, SliceId work)
{
    const Slices& slices = draft.slices;
    const SliceId call = slices.launcher[work];
    const ResourceId thread = call ? draft.resourceOfLane[slices.lane[call]] : ResourceId();
    if (!thread || !draft.graph.resources[thread].isThread())
        return {};
    // A call that blocks has launched its work when it starts. All kernels of a CUDA graph have been launched by the
    // time the first one runs.
    const Ticks launched = slices.work[call] == WorkKind::Wait ? slices.start[call] : slices.end(call);
    return draft.graph.pointAt(thread, std::min(launched, slices.start[draft.firstWorkOf[call]]));
}

} // namespace

void linkStreams(GraphDraft& draft, RankId rank, const Completions& acceleratorWork)
{
    const Ticks usualDelay = draft.ticks(inference::kLongestLaunchDelayMicros);
    const Ticks eventDelay = draft.ticks(inference::kLongestEventDelayMicros);
    const Ticks usualGap = draft.ticks(inference::kLongestQueuedGapMicros);
    const DependencyGraph& graph = draft.graph;

    for (const ResourceId stream : graph.ranks[rank].resources) {
        if (graph.resources[stream].kind != Resource::Kind::Stream)
            continue;
        for (const PieceId piece : graph.resources[stream].pieces) {
            draft.progress.check();
            const Ticks start = graph.pieces[piece].time.start;
            const Point launch = launchPointOf(draft, graph.pieces[piece].owner.slice);
            const Point previous = graph.previousOf(piece);
            if (launch.piece)
                draft.addEdge(piece, launch, Edge::Kind::Launch);
            const bool followsLaunch = launch.piece && start - launch.time <= usualDelay;
            if (followsLaunch || (previous.piece && start - previous.time <= usualGap))
                continue;

            const auto found = draft.streamWaits.find(piece);
            const GraphDraft::StreamWait known =
                found == draft.streamWaits.end() ? GraphDraft::StreamWait() : found->second;
            if (known.isRecorded || (known.until > 0 && start - known.until <= eventDelay))
                continue;

            // Work that starts long after it could have, and just as other work ends, is taken to have waited for that
            // work.
            const Ticks couldStart = std::max({launch.time, previous.time, known.until});
            const Ticks slack = std::max(eventDelay, (start - couldStart) / inference::kWakeFractionForAccelerator);
            const Point other = acceleratorWork.latestIn(std::max(couldStart, start - slack), start);
            if (other.piece) {
                draft.addEdge(piece, other, Edge::Kind::Handover);
                continue;
            }

            // A TPU's programs have no launches, and after a pause it is the host that starts one.
            const ResourceId host = graph.ranks[rank].mainThread;
            const bool isAfterPause = !launch.piece && host && start - couldStart > eventDelay;
            if (const Point onHost = isAfterPause ? graph.pointAt(host, start) : Point(); onHost.piece)
                draft.addEdge(piece, onHost, Edge::Kind::Launch);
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
