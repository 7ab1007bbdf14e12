#include "base/memo.h"
#include "passes/work_names.h"
#include "schedule/graph_draft.h"

namespace opscope {
namespace {

/// Finds the accelerator work that each of one rank's runtime calls waits for.
class CallLinker {
public:
    CallLinker(GraphDraft& draft, RankId rank, const Completions& acceleratorWork)
        : m_draft(draft), m_profile(draft.profile), m_slices(draft.slices), m_graph(draft.graph), m_rank(rank),
          m_acceleratorWork(acceleratorWork), m_clockSlack(draft.ticks(kClockSlackMicros))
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
    /// The host's clock and the accelerator's differ by up to this much.
    static constexpr double kClockSlackMicros = 10;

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
        const StringId type = m_profile.ops[m_slices.op[call]].type;
        const CallPurpose purpose = m_purposes.get(type, [&] { return purposeOfCall(m_profile.strings[type]); });
        if (m_slices.work[call] == WorkKind::Wait && work)
            waitForCopy(piece, work);
        else if (purpose == CallPurpose::WaitForDevice || purpose == CallPurpose::FreeMemory)
            waitForAllStreams(piece, call);
        else if (m_slices.work[call] == WorkKind::Wait)
            waitForOneStream(piece, call);
        else if (work && purpose != CallPurpose::StartGraph)
            waitForRoomInQueue(piece, call);
    }

    void waitForCopy(PieceId piece, SliceId copy)
    {
        if (const PieceId source = m_draft.pieceOfSlice[copy])
            m_draft.blockUntil(piece, {source, m_slices.end(copy)}, Edge::Kind::Sync);
    }

    void waitForAllStreams(PieceId piece, SliceId call)
    {
        constexpr std::size_t kMostStreams = 64;
        if (m_streams.size() > kMostStreams)
            return waitForOneStream(piece, call);
        for (const ResourceId stream : m_streams) {
            const PieceId last = m_graph.pointAt(stream, m_graph.pieces[piece].time.end - 1).piece;
            // Work that goes on after the call has returned is on another GPU, or was launched by another thread.
            if (last && m_graph.pieces[last].time.end <= m_slices.end(call) + m_clockSlack &&
                launchTimeOf(last) <= m_slices.start[call])
                m_draft.blockUntil(piece, {last, m_graph.pieces[last].time.end}, Edge::Kind::Sync);
        }
    }

    /// Links a call that waits for one stream or event. The trace does not record which, so the call is taken to wait
    /// for the last work that ended before it returned.
    void waitForOneStream(PieceId piece, SliceId call)
    {
        constexpr std::size_t kMostTried = 64;
        const Interval time = m_graph.pieces[piece].time;
        const std::span<const Point> ended = m_acceleratorWork.upTo(time.end + m_clockSlack);
        for (std::size_t tried = 1; tried <= std::min(ended.size(), kMostTried); ++tried) {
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

    /// Links a slow launch to the work whose end made room for it. A GPU's queue holds about a thousand launches. Once
    /// it is full, each launch waits for a kernel to end.
    void waitForRoomInQueue(PieceId piece, SliceId call)
    {
        constexpr std::ptrdiff_t kFewestInFullQueue = 500;
        const Interval time = m_graph.pieces[piece].time;
        if (time.length() <= 2 * m_usualLaunch)
            return;
        const std::ptrdiff_t launched =
            std::ranges::lower_bound(m_launchTimes, m_slices.start[call]) - m_launchTimes.begin();
        if (launched - std::ssize(m_acceleratorWork.upTo(time.start)) < kFewestInFullQueue)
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
    Memo<StringId, CallPurpose> m_purposes;
};

} // namespace

void linkWaitingCalls(GraphDraft& draft, RankId rank, const Completions& acceleratorWork)
{
    CallLinker(draft, rank, acceleratorWork).linkAll();
}

} // namespace opscope
