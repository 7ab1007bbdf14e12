#include "readers/pytorch/autograd_threads.h"

#include "base/text.h"
#include "passes/nesting.h"
#include "passes/work_names.h"

namespace opscope {
namespace {

bool isLibraryRange(std::string_view name)
{
    return name.starts_with("nccl") || name.starts_with("NCCL:");
}

} // namespace

struct AutogradThreads::ThreadFacts {
    LaneId lane;
    bool marksSteps = false;
    bool hasOps = false;
    /// Says whether the thread has backward functions, or the name that PyTorch gives its autograd threads.
    bool runsBackward = false;
    /// Counts the thread's ops, annotations and Python frames, but not the ranges that NCCL puts around its own calls.
    std::int64_t programSliceCount = 0;
    /// Lists the thread's launches of kernels and graphs, if it has none of those.
    std::vector<SliceId> bareLaunches;

    auto claimToBeMain() const { return std::tuple(marksSteps, hasOps && !runsBackward, programSliceCount); }
};

AutogradThreads::AutogradThreads(Events& events, const SliceRelations& relations, KinetoNames& names)
    : m_events(events), m_relations(relations), m_names(names)
{
    std::map<std::uint32_t, std::vector<LaneId>> threadsOfProcess;
    for (const LaneId lane : events.lanes()) {
        const bool isOnHost = events.builder.profile().devices[events.lane(lane).device].role == DeviceRole::Host;
        if (isOnHost && !events.thread(lane).async)
            threadsOfProcess[events.thread(lane).process].push_back(lane);
    }
    for (const auto& [process, lanes] : threadsOfProcess) {
        if (lanes.size() < 2)
            continue;
        std::vector<ThreadFacts> threads;
        for (const LaneId lane : lanes)
            threads.push_back(factsOf(lane));
        const ThreadFacts& main = *std::ranges::max_element(threads, {}, &ThreadFacts::claimToBeMain);
        for (const ThreadFacts& thread : threads) {
            const bool follows = thread.runsBackward || launchesWhileIdle(thread.bareLaunches, main.lane);
            if (follows && thread.lane != main.lane && main.hasOps)
                m_waiters[thread.lane] = main.lane;
        }
    }
}

AutogradThreads::ThreadFacts AutogradThreads::factsOf(LaneId lane) const
{
    ThreadFacts facts{.lane = lane,
                      .runsBackward = text::contains(m_events.builder[m_events.lane(lane).name], "pt_autograd")};
    Memo<StringId, CallPurpose> purposes;
    for (const SliceId slice : m_events.lane(lane).slices) {
        if (m_relations.roles[slice] == SliceRole::HostWork && !isLibraryRange(m_events.name(slice))) {
            const KinetoNames::Meaning& meaning = m_names.meaning(slice);
            facts.marksSteps = facts.marksSteps || meaning.step;
            facts.runsBackward = facts.runsBackward || meaning.isBackwardRoot;
            facts.hasOps = true;
            ++facts.programSliceCount;
        } else if (m_events.slices.kind[slice] == SliceKind::PythonFrame) {
            ++facts.programSliceCount;
        } else if (m_relations.roles[slice] == SliceRole::RuntimeCall && facts.programSliceCount == 0) {
            const CallPurpose purpose =
                purposes.get(m_events.slices.name[slice], [&] { return purposeOfCall(m_events.name(slice)); });
            if (purpose == CallPurpose::StartKernel || purpose == CallPurpose::StartGraph)
                facts.bareLaunches.push_back(slice);
        }
    }
    if (facts.programSliceCount > 0)
        facts.bareLaunches.clear();
    return facts;
}

/// Says whether the launches are made while `waiter` is in a range and does nothing. A profiler that watches from
/// outside shows no more of an autograd thread than that. A thread that works side by side with the main one fails the
/// test, since the main thread then makes calls of its own between two of its launches within one range.
bool AutogradThreads::launchesWhileIdle(const std::vector<SliceId>& launches, LaneId waiter) const
{
    constexpr double kLeastShare = 0.9;
    const Slices& slices = m_events.slices;
    double idleCount = 0;
    SliceId previousRange;
    SliceId previousLatest;
    for (const SliceId launch : launches) {
        const SliceId range = opAt(m_events.builder.profile(), m_relations, waiter, slices.start[launch]);
        const SliceId latest = slices.lastStartedBy(m_events.lane(waiter).slices, slices.start[launch]);
        const bool hasWorkedSince = range == previousRange && latest != previousLatest;
        if (range && m_names.opRole(range) == OpRole::Annotation && !hasWorkedSince)
            ++idleCount;
        previousRange = range;
        previousLatest = latest;
    }
    return !launches.empty() && idleCount >= kLeastShare * static_cast<double>(launches.size());
}

LaneId AutogradThreads::waiterOf(LaneId lane) const
{
    const auto found = m_waiters.find(lane);
    return found == m_waiters.end() ? LaneId() : found->second;
}

SliceId AutogradThreads::rangeWaitingFor(SliceId slice) const
{
    constexpr int kMostLevels = 256;
    const Slices& slices = m_events.slices;
    const LaneId waiter = waiterOf(slices.lane[slice]);
    SliceId around = waiter ? opAt(m_events.builder.profile(), m_relations, waiter, slices.start[slice]) : SliceId();
    for (int level = 0; around && level < kMostLevels; around = slices.parent[around], ++level) {
        if (slices.op[around] && m_names.opRole(around) == OpRole::Annotation && !m_names.meaning(around).step)
            return around;
    }
    return {};
}

} // namespace opscope
