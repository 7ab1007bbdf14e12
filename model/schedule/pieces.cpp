#include "base/memo.h"
#include "base/text.h"
#include "passes/work_kinds.h"
#include "profile/intervals.h"
#include "profile/self_time.h"
#include "schedule/graph_draft.h"
#include "schedule/thread_sweep.h"

#include "base/parallel.h"

#include <re2/re2.h>

#include <map>

namespace opscope {
namespace {

using Kind = Resource::Kind;

/// Holds what the slices of one lane say about the lane's part in the program.
struct LaneFacts {
    bool hasKernels = false;
    bool hasOps = false;
    bool hasFrames = false;
    bool hasGradients = false;
    bool launches = false;
    /// Says whether the lane runs an op other than those that load data or poll a GPU.
    bool computes = false;
    bool marksSteps = false;
    bool dispatches = false;
    bool executesGraph = false;
    Wide forwardTime = 0;
    Intervals inputTime;
    /// Holds the time in which the thread is inside a framework's runtime that records no ops.
    Intervals runtimeTime;

    bool hasHostWork() const { return hasOps || launches || dispatches; }
};

bool isInRuntime(WorkKind work)
{
    return work == WorkKind::Dispatch || work == WorkKind::Executing;
}

LaneFacts factsOf(const GraphDraft& draft, const Lane& lane)
{
    const Profile& profile = draft.profile;
    const Slices& slices = draft.slices;
    const StringId stepMarker = profile.strings->find(kStepMarkerType);
    const StringId dataset = profile.strings->find("Dataset");
    LaneFacts facts;
    bool pinsMemory = false;
    const StringId pinning = profile.strings->find("aten::pin_memory");
    for (const SliceId slice : lane.slices) {
        facts.hasKernels = facts.hasKernels || slices.kind[slice] == SliceKind::Accelerator;
        facts.hasFrames = facts.hasFrames || slices.kind[slice] == SliceKind::PythonFrame;
        const SliceId work = draft.firstWorkOf[slice];
        facts.launches = facts.launches || (work && slices.work[work] != WorkKind::Copy);
        facts.dispatches = facts.dispatches || slices.work[slice] == WorkKind::Dispatch;
        facts.executesGraph = facts.executesGraph || slices.work[slice] == WorkKind::Executing;
        if (isInRuntime(slices.work[slice]))
            facts.runtimeTime.push_back({slices.start[slice], slices.end(slice)});
        if (slices.kind[slice] != SliceKind::Cpu)
            continue;

        const Op& op = profile.ops[slices.op[slice]];
        facts.hasOps = true;
        facts.hasGradients = facts.hasGradients || op.gradient;
        facts.marksSteps = facts.marksSteps || op.type == stepMarker;
        facts.computes = facts.computes || (op.role != OpRole::RuntimeCall && op.type != dataset);
        pinsMemory = pinsMemory || op.type == pinning;
        if (!op.gradient && op.type != dataset && slices.work[slice] != WorkKind::Collective)
            facts.forwardTime += slices.self[slice];
        if (slices.work[slice] == WorkKind::Input)
            facts.inputTime.push_back({slices.start[slice], slices.end(slice)});
    }
    facts.computes = facts.computes && !pinsMemory;
    facts.inputTime = unionOf(std::move(facts.inputTime));
    facts.runtimeTime = unionOf(std::move(facts.runtimeTime));
    return facts;
}

/// Returns a key by which a rank's threads are compared. The one with the greatest key is the main thread. A thread
/// that only sleeps in Python has frames too, but starts no work.
auto claimToBeMain(const LaneFacts& facts)
{
    const bool works = facts.computes || facts.launches || facts.dispatches;
    const bool runsProgram = facts.hasFrames && (facts.forwardTime > 0 || !facts.hasGradients) && works;
    return std::tuple(facts.marksSteps, runsProgram, facts.dispatches, works, facts.forwardTime);
}

Activity activityOfKernel(WorkKind work)
{
    if (work == WorkKind::Collective)
        return Activity::Communication;
    return work == WorkKind::Copy ? Activity::Copy : Activity::DeviceCompute;
}

class PieceCutter {
public:
    explicit PieceCutter(GraphDraft& draft)
        : m_draft(draft), m_profile(draft.profile), m_slices(draft.slices), m_graph(draft.graph),
          m_stepMarker(m_profile.strings->find(kStepMarkerType))
    {
        // A slice's start and its end each begin at most one piece.
        m_graph.pieces.reserve(2 * m_slices.size());
        for (const RankId rank : m_profile.ranks.ids()) {
            Interval& interval = m_intervals.emplace_back(m_profile.ranks[rank].recorded);
            for (const RankStep& step : m_profile.steps.of(rank))
                interval = {std::min(interval.start, step.extent.start), std::max(interval.end, step.extent.end)};
        }
    }

    void cutAll()
    {
        Column<LaneId, LaneFacts> facts(m_profile.lanes.size());
        forEachOnAllCores(facts.size(), [&](std::size_t position, std::size_t /*worker*/) {
            m_draft.progress.check();
            facts[LaneId(position)] = factsOf(m_draft, m_profile.lanes[LaneId(position)]);
        });
        Column<RankId, LaneId> mainLanes(m_profile.ranks.size());
        for (const LaneId id : m_profile.lanes.ids()) {
            const Lane& lane = m_profile.lanes[id];
            const RankId rank = m_profile.devices[lane.device].rank;
            m_graph.ranks[rank].hasAcceleratorWork = m_graph.ranks[rank].hasAcceleratorWork || facts[id].hasKernels;
            const bool isThread = lane.nests && !facts[id].hasKernels && facts[id].hasHostWork();
            if (isThread && (!mainLanes[rank] || claimToBeMain(facts[id]) > claimToBeMain(facts[mainLanes[rank]])))
                mainLanes[rank] = id;
        }

        for (const LaneId id : m_profile.lanes.ids()) {
            const Lane& lane = m_profile.lanes[id];
            const LaneFacts& its = facts[id];
            if (!its.hasKernels && !its.hasHostWork())
                continue;
            const RankId rank = m_profile.devices[lane.device].rank;
            if (!lane.nests)
                add(Kind::Executor, id, its);
            else if (its.hasKernels)
                add(Kind::Stream, id, its);
            else
                add(id == mainLanes[rank] ? Kind::MainThread : kindOfOtherThread(its), id, its);
        }
    }

private:
    Kind kindOfOtherThread(const LaneFacts& facts) const
    {
        if (!facts.computes && !facts.launches && !facts.dispatches)
            return Kind::BackgroundThread;
        return facts.hasGradients && m_profile.hasAutogradThreads ? Kind::AutogradThread : Kind::HelperThread;
    }

    void add(Kind kind, LaneId id, const LaneFacts& facts)
    {
        const Lane& lane = m_profile.lanes[id];
        const RankId rank = m_profile.devices[lane.device].rank;
        const auto first = static_cast<std::uint32_t>(m_graph.pieces.size());
        m_resource = m_graph.resources.add({kind, id, rank, {first, first}});
        m_draft.resourceOfLane[id] = m_resource;
        m_graph.ranks[rank].resources.push_back(m_resource);
        if (kind == Kind::MainThread)
            m_graph.ranks[rank].mainThread = m_resource;

        if (m_graph.resources[m_resource].isThread())
            cutThread(lane, rank, facts);
        else
            cutQueue(lane, kind);
        if (facts.launches && m_graph.resources[m_resource].isThread())
            joinPollingLoops(m_draft, PieceId(first));
        m_graph.resources[m_resource].pieces.last = static_cast<std::uint32_t>(m_graph.pieces.size());
    }

    void addPiece(Interval time, const Owner& owner, ThreadState state)
    {
        m_draft.progress.check();
        m_graph.pieces.push_back({time, owner, m_resource});
        m_draft.states.push_back(state);
    }

    void cutQueue(const Lane& lane, Kind kind)
    {
        const auto addSlice = [&](SliceId slice, Interval time) {
            if (!m_draft.pieceOfSlice[slice])
                m_draft.pieceOfSlice[slice] = PieceId(m_graph.pieces.size());
            const bool isKernel = m_slices.kind[slice] == SliceKind::Accelerator;
            addPiece(time, {slice, {}, isKernel ? activityOfKernel(m_slices.work[slice]) : activityInExecutor(slice)},
                     ThreadState::Working);
        };
        if (kind == Kind::Stream && hasNestedWork(m_slices, lane.slices)) {
            sweepInnermost(m_slices, lane.slices, 0, m_profile.end, addSlice);
            return;
        }
        Ticks previousStart = -1;
        for (const SliceId slice : lane.slices) {
            // Of two kernels that start together on a stream the longer comes first, and stands for both.
            const bool repeatsStart = kind == Kind::Stream && m_slices.start[slice] == previousStart;
            if (!m_slices.isSummed(slice) || m_slices.duration[slice] == 0 || repeatsStart)
                continue;
            addSlice(slice, {m_slices.start[slice], m_slices.end(slice)});
            previousStart = m_slices.start[slice];
        }
    }

    Activity activityInExecutor(SliceId slice) const
    {
        if (m_slices.work[slice] == WorkKind::Input)
            return Activity::Input;
        if (m_slices.work[slice] == WorkKind::Collective)
            return Activity::Communication;
        return m_profile.deviceOf(slice).role == DeviceRole::Scheduling ? Activity::Launching : Activity::HostCompute;
    }

    void cutThread(const Lane& lane, RankId rank, const LaneFacts& facts)
    {
        const Interval interval = m_intervals[rank];

        auto input = facts.inputTime.begin();
        const auto isLaunch = [&](SliceId slice) { return static_cast<bool>(m_draft.firstWorkOf[slice]); };
        // An XSpace's launches are not ops, but a thread that is in one is at work.
        std::vector<SliceId> drawnLaunches;
        for (const SliceId slice : lane.slices) {
            if (m_slices.kind[slice] == SliceKind::Drawn && isLaunch(slice))
                drawnLaunches.push_back(slice);
        }
        auto launch = drawnLaunches.begin();

        const auto endsPiece = [&](SliceId slice) {
            return isLaunch(slice) || isInRuntime(m_slices.work[slice]) || m_slices.work[slice] == WorkKind::Compiling;
        };
        const bool hasAcceleratorWork = m_graph.ranks[rank].hasAcceleratorWork;
        const bool runsPython = m_profile.runsPython && (facts.hasFrames || facts.dispatches || !facts.executesGraph);
        auto runtime = facts.runtimeTime.begin();

        sweepThread(m_profile, lane, interval, endsPiece, [&](const ThreadSegment& segment) {
            auto [owner, state] = describe(segment, hasAcceleratorWork, runsPython);
            while (runtime != facts.runtimeTime.end() && runtime->end <= segment.time.start)
                ++runtime;
            // A runtime may call back into Python, as JAX does to trace a function.
            if (runtime != facts.runtimeTime.end() && runtime->start <= segment.time.start && !owner.slice &&
                (!owner.frame || m_slices.start[owner.frame] <= runtime->start)) {
                owner.activity = Activity::Launching;
                state = std::max(state, ThreadState::Opaque);
            }
            while (launch != drawnLaunches.end() && m_slices.end(*launch) <= segment.time.start)
                ++launch;
            if (launch != drawnLaunches.end() && m_slices.start[*launch] <= segment.time.start) {
                owner.slice = owner.slice ? owner.slice : m_draft.firstWorkOf[*launch];
                owner.activity = Activity::Launching;
                state = ThreadState::Working;
            }
            while (input != facts.inputTime.end() && input->end <= segment.time.start)
                ++input;
            if (input != facts.inputTime.end() && input->start <= segment.time.start) {
                owner.activity = Activity::Input;
                state = ThreadState::Working;
            }
            addPiece(segment.time, owner, state);
        });
    }

    std::pair<Owner, ThreadState> describe(const ThreadSegment& segment, bool hasAcceleratorWork, bool runsPython)
    {
        const SliceId frame = owningFrame(m_profile, segment);
        const Op* op = segment.op ? &m_profile.ops[m_slices.op[segment.op]] : nullptr;
        const bool isMarker = op != nullptr && op->type == m_stepMarker;
        const bool isAnnotation =
            op != nullptr && op->role == OpRole::Annotation && m_slices.work[segment.op] != WorkKind::Collective;
        if (op != nullptr && !isMarker && !isAnnotation)
            return {{segment.op, frame, activityOfOp(segment, hasAcceleratorWork)}, ThreadState::Working};

        // Without Python, only a range of the program's own shows that the thread is at work.
        const Activity withoutPython = op != nullptr ? Activity::HostCompute : Activity::Waiting;
        Owner owner{{}, frame, runsPython ? Activity::Python : withoutPython};
        const bool isFrameInside = frame && op != nullptr && m_slices.start[frame] >= m_slices.start[segment.op];
        if (isAnnotation && !isMarker && !isFrameInside)
            owner.slice = segment.op;
        if (!frame || owner.slice)
            return {owner, op != nullptr ? ThreadState::Opaque : ThreadState::Parked};

        const FrameKind kind = m_frameKinds.get(m_slices.name[frame], [&] { return kindOfFrame(frame); });
        if (kind.sleeps)
            owner.activity = Activity::Waiting;
        return {owner, kind.state};
    }

    Activity activityOfOp(const ThreadSegment& segment, bool hasAcceleratorWork) const
    {
        const WorkKind work = m_slices.work[segment.op];
        const bool isLong = segment.time.length() >= m_draft.ticks(inference::kLongPauseMicros);
        if (work == WorkKind::Wait)
            return Activity::Waiting;
        if (work == WorkKind::Collective && (!hasAcceleratorWork || isHostCollective(m_profile, segment.op)))
            return Activity::Communication;
        if (m_profile.hasRole(segment.op, OpRole::RuntimeCall))
            return Activity::Launching;
        return !hasAcceleratorWork || (work == WorkKind::Compute && isLong) ? Activity::HostCompute
                                                                            : Activity::Launching;
    }

    struct FrameKind {
        ThreadState state = ThreadState::Interpreting;
        bool sleeps = false;
    };

    FrameKind kindOfFrame(SliceId slice) const
    {
        static const RE2 kSleep(R"(\bsleep\b)");
        static const RE2 kWait(R"(\b(acquire|wait|poll|select|block_until_ready)\b)");
        const Frame& frame = m_profile.frames[m_profile.frameOf(slice)];
        const std::string_view function = m_profile.strings[frame.function];
        // JAX waits for an array in `_value` whenever the program asks for its numbers, as `float(loss)` does.
        const bool readsArray = function == "_value" && m_profile.strings[frame.file].ends_with("array.py");
        if (frame.file)
            return {readsArray || text::contains(function, "block_until_ready") ? ThreadState::Parked
                                                                                : ThreadState::Interpreting};
        // A sleep lasts as long as it was told to, whatever other threads do.
        if (RE2::PartialMatch(function, kSleep))
            return {ThreadState::Interpreting, true};
        if (RE2::PartialMatch(function, kWait))
            return {ThreadState::Parked, true};
        return {ThreadState::Opaque};
    }

    GraphDraft& m_draft;
    const Profile& m_profile;
    const Slices& m_slices;
    DependencyGraph& m_graph;
    StringId m_stepMarker;
    /// Holds for each rank the interval over which its threads are cut: all of its recorded time and its steps.
    Column<RankId, Interval> m_intervals;
    ResourceId m_resource;
    Memo<StringId, FrameKind> m_frameKinds;
};

} // namespace

void cutIntoPieces(GraphDraft& draft)
{
    PieceCutter(draft).cutAll();
}

} // namespace opscope
