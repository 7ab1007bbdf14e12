#include "base/memo.h"
#include "base/text.h"
#include "passes/work_kinds.h"
#include "profile/intervals.h"
#include "profile/self_time.h"
#include "schedule/graph_draft.h"
#include "schedule/thread_sweep.h"

#include <re2/re2.h>

#include <map>

namespace opscope {
namespace {

using Kind = Resource::Kind;

/// What the runs of one lane say about its part in the program.
struct LaneFacts {
    bool hasKernels = false;
    bool hasOps = false;
    bool hasFrames = false;
    bool hasGradients = false;
    bool launches = false;
    /// It runs an op other than those that load data or poll a GPU.
    bool computes = false;
    bool marksSteps = false;
    Wide forwardTime = 0;
    Intervals inputTime;
};

LaneFacts factsOf(const GraphDraft& draft, const Lane& lane)
{
    const Profile& profile = draft.profile;
    const Runs& runs = draft.runs;
    const StringId stepMarker = profile.strings->find(kStepMarkerType);
    const StringId dataset = profile.strings->find("Dataset");
    LaneFacts facts;
    bool pinsMemory = false;
    const StringId pinning = profile.strings->find("aten::pin_memory");
    for (const RunId run : lane.runs) {
        facts.hasKernels = facts.hasKernels || runs.kind[run] == RunKind::Accelerator;
        facts.hasFrames = facts.hasFrames || runs.kind[run] == RunKind::PythonFrame;
        const RunId work = draft.firstWorkOf[run];
        facts.launches = facts.launches || (work && runs.work[work] != WorkKind::Copy);
        if (runs.kind[run] != RunKind::Cpu)
            continue;

        const Op& op = profile.ops[runs.op[run]];
        facts.hasOps = true;
        facts.hasGradients = facts.hasGradients || op.gradient;
        facts.marksSteps = facts.marksSteps || op.type == stepMarker;
        facts.computes = facts.computes || (op.role != OpRole::RuntimeCall && op.type != dataset);
        pinsMemory = pinsMemory || op.type == pinning;
        if (!op.gradient && op.type != dataset && runs.work[run] != WorkKind::Collective)
            facts.forwardTime += runs.self[run];
        if (runs.work[run] == WorkKind::Input)
            facts.inputTime.push_back({runs.start[run], runs.end(run)});
    }
    facts.computes = facts.computes && !pinsMemory;
    facts.inputTime = unionOf(std::move(facts.inputTime));
    return facts;
}

/// The greatest is the main thread. A thread that only sleeps in Python has frames too, but neither ops nor launches.
auto claimToBeMain(const LaneFacts& facts)
{
    const bool works = facts.computes || facts.launches;
    const bool runsProgram = facts.hasFrames && (facts.forwardTime > 0 || !facts.hasGradients) && works;
    return std::tuple(facts.marksSteps, runsProgram, works, facts.forwardTime);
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
        : m_draft(draft), m_profile(draft.profile), m_runs(draft.runs), m_graph(draft.graph),
          m_stepMarker(m_profile.strings->find(kStepMarkerType))
    {
        // A slice starts and ends at most one piece each.
        m_graph.pieces.reserve(2 * m_runs.size());
        for (const RankId rank : m_profile.ranks.ids()) {
            Interval& span = m_spans.emplace_back(m_profile.ranks[rank].recorded);
            for (const RankStep& step : m_profile.steps.of(rank))
                span = {std::min(span.start, step.extent.start), std::max(span.end, step.extent.end)};
        }
    }

    void cutAll()
    {
        Column<LaneId, LaneFacts> facts;
        Column<RankId, LaneId> mainLanes(m_profile.ranks.size());
        for (const LaneId id : m_profile.lanes.ids()) {
            m_draft.progress.check();
            const Lane& lane = m_profile.lanes[id];
            const RankId rank = m_profile.devices[lane.device].rank;
            facts.push_back(factsOf(m_draft, lane));
            m_graph.ranks[rank].hasAcceleratorWork = m_graph.ranks[rank].hasAcceleratorWork || facts[id].hasKernels;
            const bool isThread = lane.nests && !facts[id].hasKernels && (facts[id].hasOps || facts[id].launches);
            if (isThread && (!mainLanes[rank] || claimToBeMain(facts[id]) > claimToBeMain(facts[mainLanes[rank]])))
                mainLanes[rank] = id;
        }

        for (const LaneId id : m_profile.lanes.ids()) {
            const Lane& lane = m_profile.lanes[id];
            const LaneFacts& its = facts[id];
            if (!its.hasKernels && !its.hasOps && !its.launches)
                continue;
            const RankId rank = m_profile.devices[lane.device].rank;
            if (!lane.nests)
                add(Kind::Pool, id, its);
            else if (its.hasKernels)
                add(Kind::Stream, id, its);
            else
                add(id == mainLanes[rank] ? Kind::MainThread : kindOfOtherThread(its), id, its);
        }
    }

private:
    Kind kindOfOtherThread(const LaneFacts& facts) const
    {
        if (!facts.computes && !facts.launches)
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
        const auto addRun = [&](RunId run, Interval time) {
            if (!m_draft.pieceOfRun[run])
                m_draft.pieceOfRun[run] = PieceId(m_graph.pieces.size());
            const bool isKernel = m_runs.kind[run] == RunKind::Accelerator;
            addPiece(time, {run, {}, isKernel ? activityOfKernel(m_runs.work[run]) : activityInPool(run)},
                     ThreadState::Working);
        };
        if (kind == Kind::Stream && hasNestedWork(m_runs, lane.runs)) {
            sweepInnermost(m_runs, lane.runs, 0, m_profile.end, addRun);
            return;
        }
        Ticks previousStart = -1;
        for (const RunId run : lane.runs) {
            // Of two kernels that start together on a stream the longer comes first, and stands for both.
            const bool repeatsStart = kind == Kind::Stream && m_runs.start[run] == previousStart;
            if (!m_runs.isSummed(run) || m_runs.duration[run] == 0 || repeatsStart)
                continue;
            addRun(run, {m_runs.start[run], m_runs.end(run)});
            previousStart = m_runs.start[run];
        }
    }

    Activity activityInPool(RunId run) const
    {
        if (m_runs.work[run] == WorkKind::Input)
            return Activity::Input;
        if (m_runs.work[run] == WorkKind::Collective)
            return Activity::Communication;
        return m_profile.deviceOf(run).role == DeviceRole::Scheduling ? Activity::Launching : Activity::HostCompute;
    }

    void cutThread(const Lane& lane, RankId rank, const LaneFacts& facts)
    {
        const Interval span = m_spans[rank];

        auto input = facts.inputTime.begin();
        const auto isLaunch = [&](RunId run) { return static_cast<bool>(m_draft.firstWorkOf[run]); };
        // An XSpace's launches are no ops, but a thread that is in one is at work.
        std::vector<RunId> drawnLaunches;
        for (const RunId run : lane.runs) {
            if (m_runs.kind[run] == RunKind::Drawn && isLaunch(run))
                drawnLaunches.push_back(run);
        }
        auto launch = drawnLaunches.begin();

        sweepThread(m_profile, lane, span, isLaunch, [&](const ThreadStretch& stretch) {
            auto [owner, state] = describe(stretch, m_graph.ranks[rank].hasAcceleratorWork);
            while (launch != drawnLaunches.end() && m_runs.end(*launch) <= stretch.time.start)
                ++launch;
            if (launch != drawnLaunches.end() && m_runs.start[*launch] <= stretch.time.start) {
                owner.run = owner.run ? owner.run : m_draft.firstWorkOf[*launch];
                owner.activity = Activity::Launching;
                state = ThreadState::Working;
            }
            while (input != facts.inputTime.end() && input->end <= stretch.time.start)
                ++input;
            if (input != facts.inputTime.end() && input->start <= stretch.time.start) {
                owner.activity = Activity::Input;
                state = ThreadState::Working;
            }
            addPiece(stretch.time, owner, state);
        });
    }

    std::pair<Owner, ThreadState> describe(const ThreadStretch& stretch, bool hasAcceleratorWork)
    {
        const RunId frame = owningFrame(m_profile, stretch);
        const Op* op = stretch.op ? &m_profile.ops[m_runs.op[stretch.op]] : nullptr;
        const bool isMarker = op != nullptr && op->type == m_stepMarker;
        const bool isAnnotation =
            op != nullptr && op->role == OpRole::Annotation && m_runs.work[stretch.op] != WorkKind::Collective;
        if (op != nullptr && !isMarker && !isAnnotation)
            return {{stretch.op, frame, activityOfOp(stretch, hasAcceleratorWork)}, ThreadState::Working};

        Owner owner{{}, frame, m_profile.runsPython || op != nullptr ? Activity::Python : Activity::Waiting};
        const bool isFrameInside = frame && op != nullptr && m_runs.start[frame] >= m_runs.start[stretch.op];
        if (isAnnotation && !isMarker && !isFrameInside)
            owner.run = stretch.op;
        if (!frame || owner.run)
            return {owner, op != nullptr ? ThreadState::Opaque : ThreadState::Parked};

        const FrameKind kind = m_frameKinds.get(m_runs.name[frame], [&] { return kindOfFrame(frame); });
        if (kind.sleeps)
            owner.activity = Activity::Waiting;
        return {owner, kind.state};
    }

    Activity activityOfOp(const ThreadStretch& stretch, bool hasAcceleratorWork) const
    {
        // Dispatching an op to an accelerator takes some microseconds, and never this many without a break.
        constexpr double kLongestDispatchMicros = 100;
        const WorkKind work = m_runs.work[stretch.op];
        const bool isLong = stretch.time.length() >= m_draft.ticks(kLongestDispatchMicros);
        if (work == WorkKind::Wait)
            return Activity::Waiting;
        if (work == WorkKind::Collective && (!hasAcceleratorWork || isHostCollective(m_profile, stretch.op)))
            return Activity::Communication;
        if (m_profile.hasRole(stretch.op, OpRole::RuntimeCall))
            return Activity::Launching;
        return !hasAcceleratorWork || (work == WorkKind::Compute && isLong) ? Activity::HostCompute
                                                                            : Activity::Launching;
    }

    struct FrameKind {
        ThreadState state = ThreadState::Interpreting;
        bool sleeps = false;
    };

    FrameKind kindOfFrame(RunId run) const
    {
        static const RE2 kSleep(R"(\bsleep\b)");
        static const RE2 kWait(R"(\b(acquire|wait|poll|select|block_until_ready)\b)");
        const Frame& frame = m_profile.frames[m_profile.frameOf(run)];
        const std::string_view function = m_profile.strings[frame.function];
        if (frame.file)
            return {text::contains(function, "block_until_ready") ? ThreadState::Parked : ThreadState::Interpreting};
        // A sleep lasts as long as it was told to, whatever other threads do.
        if (RE2::PartialMatch(function, kSleep))
            return {ThreadState::Interpreting, true};
        if (RE2::PartialMatch(function, kWait))
            return {ThreadState::Parked, true};
        return {ThreadState::Opaque};
    }

    GraphDraft& m_draft;
    const Profile& m_profile;
    const Runs& m_runs;
    DependencyGraph& m_graph;
    StringId m_stepMarker;
    /// A rank's threads are cut over all of its recorded time and its steps.
    Column<RankId, Interval> m_spans;
    ResourceId m_resource;
    Memo<StringId, FrameKind> m_frameKinds;
};

} // namespace

void cutIntoPieces(GraphDraft& draft)
{
    PieceCutter(draft).cutAll();
}

} // namespace opscope
