/// Most traces have the calls `cudaEventRecord` and `cudaStreamWaitEvent`, but not the streams that they name. Programs
/// launch on one stream, record an event, make another stream wait and launch on that one. So a wait is taken to make
/// the next launch wait for the last launch on another stream before the last record.

#include "schedule/launch_order.h"

#include <map>
#include <set>

namespace opscope {
namespace {

class StreamWaitGuesser {
public:
    StreamWaitGuesser(GraphDraft& draft, RankId rank, const LaunchOrder& order)
        : m_draft(draft), m_slices(draft.slices), m_graph(draft.graph), m_order(order)
    {
        for (const RecordedWait* wait : draft.recordedWaits[rank]) {
            if (wait->waiting)
                m_waitingStreams[wait->call] =
                    wait->waiting->lane ? draft.resourceOfLane[wait->waiting->lane] : ResourceId();
        }
    }

    /// Guesses the waits among the calls of `threads`, which take turns to run one program.
    void guessAmong(const std::vector<ResourceId>& threads)
    {
        Latest latest;
        std::optional<Latest> atRecord;
        std::vector<std::pair<SliceId, Latest>> waitsSinceLaunch;
        for (const SliceId call : callsOf(threads)) {
            if (const PieceId work = workOf(call)) {
                for (const auto& [wait, before] : std::exchange(waitsSinceLaunch, {}))
                    guess(wait, before, work);
                if (!latest.last || streamOf(latest.last) != streamOf(work))
                    latest.onOtherStream = latest.last;
                latest.last = work;
            } else if (m_draft.purposeOf(call) == CallPurpose::RecordEvent) {
                atRecord = latest;
            } else {
                waitsSinceLaunch.emplace_back(call, atRecord.value_or(latest));
            }
        }
    }

    /// Adds the guesses as edges. The same code makes the same wait in every step, so a guess that the recorded times
    /// refute even once is dropped with all that are like it.
    void addThoseNeverRefuted()
    {
        for (const Guess& each : m_guesses) {
            if (!m_refuted.contains(each.pattern))
                addStreamWait(m_draft, each.target, each.source);
        }
    }

private:
    /// Holds the work that was launched last, and the last that went to another stream than that.
    struct Latest {
        PieceId last;
        PieceId onOtherStream;
    };
    /// Guesses are alike if they join the same two streams from within the same type of op.
    using Pattern = std::tuple<ResourceId, ResourceId, StringId>;
    struct Guess {
        PieceId target;
        PieceId source;
        Pattern pattern;
    };

    ResourceId streamOf(PieceId work) const { return m_graph.pieces[work].resource; }
    PieceId workOf(SliceId call) const
    {
        const PieceId work = m_draft.firstWorkOf[call] ? m_draft.pieceOfSlice[m_draft.firstWorkOf[call]] : PieceId();
        return work && m_graph.resourceOf(work).kind == Resource::Kind::Stream ? work : PieceId();
    }

    /// Returns the launches, records and waits in order of time, or nothing if there is no wait among them.
    std::vector<SliceId> callsOf(const std::vector<ResourceId>& threads) const
    {
        std::vector<SliceId> calls;
        bool hasWait = false;
        for (const ResourceId thread : threads) {
            for (const SliceId slice : m_draft.profile.lanes[m_graph.resources[thread].lane].slices) {
                m_draft.progress.check();
                const CallPurpose purpose = m_draft.purposeOf(slice);
                hasWait = hasWait || purpose == CallPurpose::MakeStreamWait;
                if (purpose == CallPurpose::MakeStreamWait || purpose == CallPurpose::RecordEvent || workOf(slice))
                    calls.push_back(slice);
            }
        }
        if (!hasWait)
            return {};
        std::ranges::stable_sort(calls, {}, [&](SliceId call) { return m_slices.start[call]; });
        return calls;
    }

    void guess(SliceId wait, const Latest& before, PieceId launchedNext)
    {
        const auto known = m_waitingStreams.find(wait);
        const PieceId target =
            known == m_waitingStreams.end() ? launchedNext : m_order.firstFrom(known->second, m_slices.start[wait]);
        if (!target || !before.last)
            return;
        const PieceId first = streamOf(before.last) != streamOf(target) ? before.last : before.onOtherStream;
        if (!first)
            return;
        // NCCL makes a stream of its own wait for each kernel that it has launched, which holds up none of the
        // program's.
        const SliceId op = m_slices.parent[wait];
        const SliceId launch = m_slices.launcher[m_graph.pieces[first].owner.slice];
        if (op && op == m_slices.parent[launch] && m_slices.work[op] == WorkKind::Collective && first == before.last &&
            m_graph.pieces[first].owner.activity == Activity::Communication)
            return;

        // A graph's launch starts more work than its first.
        const PieceId source = std::max(first, m_order.lastBefore(streamOf(first), m_slices.start[launch] + 1));
        const bool isInOp = op && m_slices.op[op];
        const Pattern pattern{streamOf(first), streamOf(target),
                              isInOp ? m_draft.profile.ops[m_slices.op[op]].type : StringId()};
        if (source && couldHaveWaited(m_draft, target, source))
            m_guesses.push_back({target, source, pattern});
        else
            m_refuted.insert(pattern);
    }

    GraphDraft& m_draft;
    const Slices& m_slices;
    const DependencyGraph& m_graph;
    const LaunchOrder& m_order;
    /// Holds the waiting stream of each call whose record states that much. It is none if that stream has no work.
    std::map<SliceId, ResourceId> m_waitingStreams;
    std::vector<Guess> m_guesses;
    std::set<Pattern> m_refuted;
};

} // namespace

void inferStreamWaits(GraphDraft& draft, RankId rank, const LaunchOrder& order)
{
    const DependencyGraph& graph = draft.graph;
    const std::vector<ResourceId>& resources = graph.ranks[rank].resources;
    if (std::ranges::count(resources, Resource::Kind::Stream, [&](ResourceId id) { return graph.resources[id].kind; }) <
        2)
        return;

    StreamWaitGuesser guesser(draft, rank, order);
    std::vector<ResourceId> mainAndAutograd;
    for (const ResourceId id : resources) {
        const Resource::Kind kind = graph.resources[id].kind;
        if (kind == Resource::Kind::MainThread || kind == Resource::Kind::AutogradThread)
            mainAndAutograd.push_back(id);
        else if (graph.resources[id].isThread())
            guesser.guessAmong({id});
    }
    guesser.guessAmong(mainAndAutograd);
    guesser.addThoseNeverRefuted();
}

} // namespace opscope
