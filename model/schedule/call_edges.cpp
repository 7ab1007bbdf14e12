#include "schedule/graph_draft.h"

namespace opscope {
namespace {

/// Finds the accelerator work that each of one rank's runtime calls waits for.
class CallLinker {
public:
    CallLinker(GraphDraft& draft, RankId rank, const Completions& acceleratorWork)
        : m_draft(draft), m_profile(draft.profile), m_slices(draft.slices), m_graph(draft.graph), m_rank(rank),
          m_acceleratorWork(acceleratorWork), m_clockSlack(draft.ticks(inference::kClockSlackMicros))
    {
        std::vector<Ticks> callLengths;
        for (const ResourceId resource : m_graph.ranks[rank].resources) {
            if (m_graph.resources[resource].kind != Resource::Kind::Stream)
                continue;
            m_streams.push_back(resource);
            for (const PieceId piece : m_graph.resources[resource].pieces) {
                m_launchTimes.push_back(launchTimeOf(piece));
                if (const SliceId call = m_slices.launcher[m_graph.pieces[piece].owner.slice])
                    callLengths.push_back(m_slices.duration[call]);
            }
        }
        std::stable_sort(m_launchTimes.begin(), m_launchTimes.end());
        if (!callLengths.empty()) {
            // Where the queue is full most of the time, most launches are slow, so the median would be too.
            const auto quartile = callLengths.begin() + std::ssize(callLengths) / 4;
            std::nth_element(callLengths.begin(), quartile, callLengths.end());
            m_usualLaunch = *quartile;
        }
    }

    void linkAll()
    {
        for (const ResourceId resource : m_graph.ranks[m_rank].resources) {
            if (m_streams.empty() || !m_graph.resources[resource].isThread())
                continue;
            for (const PieceId piece : m_graph.resources[resource].pieces) {
                m_draft.progress.check();
                const SliceId call = m_graph.pieces[piece].owner.slice;
                if (call && m_profile.hasRole(call, OpRole::RuntimeCall))
                    link(piece, call);
            }
        }
    }

private:
    /// Returns when the launch of `work` started. Work whose launch was not recorded is taken to have been launched
    /// before anything else.
    Ticks launchTimeOf(PieceId work) const
    {
        const SliceId call = m_slices.launcher[m_graph.pieces[work].owner.slice];
        return call ? m_slices.start[call] : -1;
    }

    void link(PieceId piece, SliceId call)
    {
        const SliceId work = m_draft.firstWorkOf[call];
        const CallPurpose purpose = m_draft.purposeOf(call);
        // A single query returns at once, and only a loop of them is a piece that starts before its call.
        const bool isPollingLoop =
            purpose == CallPurpose::Query && m_graph.pieces[piece].time.start < m_slices.start[call];
        const bool waits = m_slices.work[call] == WorkKind::Wait || isPollingLoop;
        const auto& awaitedByCall = m_draft.links[m_rank].awaitedByCall;
        const auto recorded = waits ? awaitedByCall.find(call) : awaitedByCall.end();
        if (recorded != awaitedByCall.end())
            waitForRecorded(piece, recorded->second);
        else if (waits && work && purpose != CallPurpose::StartGraph)
            waitForOwnWork(piece, work);
        else if (purpose == CallPurpose::WaitForDevice || purpose == CallPurpose::FreeMemory)
            waitForAllStreams(piece, call);
        else if (waits)
            waitForOneStream(piece, call);
        else if (work && purpose != CallPurpose::StartGraph)
            waitForRoomInQueue(piece, call);
    }

    void waitForRecorded(PieceId piece, const std::vector<PieceId>& awaited)
    {
        for (const PieceId work : awaited)
            m_draft.blockUntil(piece, m_graph.endOf(work), Edge::Kind::Sync);
    }

    void waitForOwnWork(PieceId piece, SliceId work)
    {
        if (const PieceId source = m_draft.pieceOfSlice[work])
            m_draft.blockUntil(piece, {source, m_slices.end(work)}, Edge::Kind::Sync);
    }

    void waitForAllStreams(PieceId piece, SliceId call)
    {
        if (m_streams.size() > inference::kMostSources)
            return waitForOneStream(piece, call);
        for (const ResourceId stream : m_streams) {
            const PieceId last = m_graph.pointAt(stream, m_graph.pieces[piece].time.end - 1).piece;
            // Work that goes on after the call has returned is on another GPU, or was launched by another thread.
            if (last && m_graph.pieces[last].time.end <= m_slices.end(call) + m_clockSlack &&
                launchTimeOf(last) <= m_slices.start[call])
                m_draft.blockUntil(piece, {last, m_graph.pieces[last].time.end}, Edge::Kind::Sync);
        }
    }

    /// Links a call that waits for one stream or event. Where the trace does not record which, the call is taken to
    /// wait for the last work that ended before it returned.
    void waitForOneStream(PieceId piece, SliceId call)
    {
        const Interval time = m_graph.pieces[piece].time;
        const std::span<const Point> ended = m_acceleratorWork.upTo(time.end + m_clockSlack);
        for (std::size_t tried = 1; tried <= std::min(ended.size(), inference::kMostSources); ++tried) {
            const Point work = ended[ended.size() - tried];
            if (launchTimeOf(work.piece) > m_slices.start[call] ||
                m_graph.pieces[work.piece].time.start >= time.end - 1)
                continue;
            // A call that returned at once did not wait. Had it come earlier, it would have waited for this work only
            // if nothing later had been launched on the work's stream.
            const PieceId next(work.piece.index + 1);
            const bool isLastOfStream =
                next.index == m_graph.resourceOf(work.piece).pieces.last || launchTimeOf(next) > m_slices.start[call];
            const bool endsDuringCall = work.time > time.start && time.length() > m_clockSlack;
            if (endsDuringCall || isLastOfStream)
                m_draft.blockUntil(piece, work, Edge::Kind::Sync);
            return;
        }
    }

    /// Links a slow launch to the work whose end made room for it.
    void waitForRoomInQueue(PieceId piece, SliceId call)
    {
        const Interval time = m_graph.pieces[piece].time;
        if (time.length() <= inference::kSlowLaunchFactor * m_usualLaunch)
            return;
        // Behind a backlog that was not recorded, there is no work to count or to link to.
        if (time.end <= m_profile.ranks[m_rank].backlogEnd && m_acceleratorWork.upTo(time.end).empty()) {
            m_draft.graph.pieces[piece].time.start = time.end - std::max<Ticks>(m_usualLaunch, 1);
            return;
        }
        const std::ptrdiff_t launched =
            std::ranges::lower_bound(m_launchTimes, m_slices.start[call]) - m_launchTimes.begin();
        if (launched - std::ssize(m_acceleratorWork.upTo(time.start)) < inference::kFewestInFullQueue)
            return;
        if (const Point freed = m_acceleratorWork.latestIn(time.start, time.end); freed.piece)
            m_draft.blockUntil(piece, freed, Edge::Kind::Handover);
    }

    GraphDraft& m_draft;
    const Profile& m_profile;
    const Slices& m_slices;
    const DependencyGraph& m_graph;
    RankId m_rank;
    const Completions& m_acceleratorWork;
    Ticks m_clockSlack;
    Ticks m_usualLaunch = 0;
    std::vector<ResourceId> m_streams;
    /// Holds the launch times of all work on the rank's streams, sorted.
    std::vector<Ticks> m_launchTimes;
};

} // namespace

void linkWaitingCalls(GraphDraft& draft, RankId rank, const Completions& acceleratorWork)
{
    CallLinker(draft, rank, acceleratorWork).linkAll();
}

} // namespace opscope
