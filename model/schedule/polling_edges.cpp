/// A host may wait for an accelerator without a call that says so. It asks again and again whether work is done, or it
/// spins on a flag that a kernel writes.

#include "schedule/graph_draft.h"

namespace opscope {
namespace {

/// Says whether the piece may lie between two queries of one polling loop. The loop's own Python is short, but it may
/// sleep for any time.
bool mayBeBetweenPolls(const GraphDraft& draft, PieceId piece)
{
    const Piece& between = draft.graph.pieces[piece];
    const bool isShort = between.time.length() < draft.ticks(inference::kLongPauseMicros);
    const bool runsPython =
        draft.states[piece] == ThreadState::Interpreting && between.owner.activity != Activity::Waiting;
    return draft.states[piece] != ThreadState::Working && (isShort || !runsPython);
}

/// Returns the last query of the loop that starts with `first`, or `first` itself if no loop starts there.
PieceId lastPollFrom(const GraphDraft& draft, PieceId first)
{
    const Column<PieceId, Piece>& pieces = draft.graph.pieces;
    PieceId last = first;
    int count = 0;
    for (PieceId piece = first; piece.index < pieces.size(); ++piece.index) {
        if (draft.purposeOf(pieces[piece].owner.slice) == CallPurpose::Query) {
            last = piece;
            ++count;
        } else if (count == 0 || !mayBeBetweenPolls(draft, piece)) {
            break;
        }
    }
    return count >= inference::kFewestPolls ? last : first;
}

/// Says whether the thread may be spinning in `piece`: it does nothing that is recorded, or is back in the op that has
/// just made `launch`.
bool maySpin(const GraphDraft& draft, PieceId piece, SliceId launch)
{
    const Owner& owner = draft.graph.pieces[piece].owner;
    if (draft.states[piece] != ThreadState::Working)
        return draft.states[piece] != ThreadState::Interpreting;
    return owner.activity == Activity::HostCompute && owner.slice && owner.slice == draft.slices.parent[launch];
}

} // namespace

void joinPollingLoops(GraphDraft& draft, PieceId firstOfThread)
{
    Column<PieceId, Piece>& pieces = draft.graph.pieces;
    PieceId kept = firstOfThread;
    for (PieceId piece = firstOfThread; piece.index < pieces.size(); ++piece.index, ++kept.index) {
        const Ticks start = pieces[piece].time.start;
        const PieceId last = lastPollFrom(draft, piece);
        if (last != piece) {
            piece = last;
            pieces[piece].time.start = start;
            pieces[piece].owner.activity = Activity::Waiting;
        }
        pieces[kept] = pieces[piece];
        draft.states[kept] = draft.states[piece];
    }
    pieces.resize(kept.index);
    draft.states.resize(kept.index);
}

void linkFlagPolling(GraphDraft& draft, RankId rank)
{
    const DependencyGraph& graph = draft.graph;
    const Ticks longPause = draft.ticks(inference::kLongPauseMicros);
    for (const ResourceId thread : graph.ranks[rank].resources) {
        if (!graph.resources[thread].isThread() || !graph.ranks[rank].hasAcceleratorWork)
            continue;
        SliceId launch;
        for (const PieceId piece : graph.resources[thread].pieces) {
            draft.progress.check();
            const SliceId slice = graph.pieces[piece].owner.slice;
            const Interval pause = graph.pieces[piece].time;
            if (slice && draft.firstWorkOf[slice])
                launch = slice;
            const PieceId work = launch ? draft.pieceOfSlice[draft.firstWorkOf[launch]] : PieceId();
            if (!work || pause.length() < longPause || !maySpin(draft, piece, launch))
                continue;
            // The kernel may write its flag a little before it ends, and other work may be queued behind it.
            const Interval running = graph.pieces[work].time;
            const Ticks distance = std::abs(running.end - pause.end);
            if (running.start < pause.end && distance <= pause.length() / inference::kWakeFractionForAccelerator)
                draft.blockUntil(piece, graph.endOf(work), Edge::Kind::Handover);
        }
    }
}

} // namespace opscope
