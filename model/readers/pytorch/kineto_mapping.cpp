/// Gives meaning to the events of Kineto, which is PyTorch's profiler.

#include "readers/pytorch/kineto_mapping.h"

#include "base/parallel.h"
#include "base/text.h"
#include "passes/nesting.h"
#include "passes/pass.h"
#include "readers/mappings/mappings.h"
#include "readers/pytorch/autograd_threads.h"
#include "readers/pytorch/kineto_details.h"
#include "readers/pytorch/kineto_gpus.h"
#include "readers/pytorch/kineto_keys.h"
#include "readers/pytorch/kineto_memory.h"
#include "readers/pytorch/kineto_ops.h"
#include "readers/pytorch/kineto_waits.h"
#include "readers/pytorch/merged_ranks.h"
#include "readers/trace/marks.h"
#include "readers/trace/unknown_work.h"

namespace opscope {
namespace {

using Role = KinetoNames::Role;

using kineto::kCorrelation;
using kineto::kDevice;
using kineto::kExternalId;

const TextKey kFinished{"finished"};

/// Says whether slices of this category are meant to be drawn but not summed. They repeat other work or wait for it, so
/// summing them would count time twice.
bool isDrawnOnPurpose(const std::string& category)
{
    return category.ends_with("_annotation") || category.ends_with("_sync") || category == "cuda_event" ||
           category == "overhead" || category.ends_with("_profiler_range");
}

SliceRole sliceRoleOf(Role role)
{
    switch (role) {
    case Role::Op:
        return SliceRole::HostWork;
    case Role::RuntimeCall:
        return SliceRole::RuntimeCall;
    case Role::DeviceEvent:
        return SliceRole::StreamWork;
    case Role::Module:
        return SliceRole::Label;
    default:
        return SliceRole::Other;
    }
}

class KinetoMapping : public TraceMapping {
public:
    KinetoMapping(Events& events, const TraceHeader& header, KinetoDialect dialect)
        : m_events(events), m_builder(events.builder), m_header(header), m_dialect(std::move(dialect)), m_names(events),
          m_details(events)
    {
    }

    void findRelations(SliceRelations& relations) override
    {
        m_builder.provenance().producer = m_dialect.producer;
        m_builder.provenance().stacksHint = m_dialect.stacksHint;
        m_builder.provenance().flopsHint = m_dialect.flopsHint;
        m_builder.provenance().runsPython = m_dialect.runsPyTorch;
        m_builder.provenance().hasAutogradThreads = m_dialect.runsPyTorch;
        if (!m_dialect.statesRanks)
            separateMergedRanks(m_events, m_names);
        m_gpus = std::make_unique<KinetoGpus>(m_events, m_names, m_header);

        relations.externalId = [this](SliceId slice) { return m_events.number(slice, kExternalId); };
        relations.rangeWaitingFor = [this](SliceId launch) { return m_autograd->rangeWaitingFor(launch); };
        findRoles(relations);
        for (const LaneId lane : m_events.lanes()) {
            if (!m_events.thread(lane).async)
                readLane(relations, lane);
        }
        placeRemainingLanes();
        findUnknownWork();
        if (!m_dialect.launchArrow.empty())
            addLaunchesByArrows(relations);
        addKinetoWaits(m_events, relations);
        m_names.mergeCountedAnnotations(m_annotations);
    }

    void nameOps(const SliceRelations& relations, OpTable& ops) override
    {
        using namespace part;
        KinetoMemory memory(m_events);
        std::vector<CaptureCalls> captures;
        const auto nameHostOps = [&] {
            m_autograd = std::make_unique<AutogradThreads>(m_events, relations, m_names);
            nameKinetoOps(m_events, relations, m_names, *m_autograd, ops);
        };
        const auto describeSlices = [&] {
            m_details.describeSlices(relations);
            if (!m_dialect.statesGridsInBlocks)
                m_details.convertGridsToBlocks(relations);
            captures = markCapturedLaunches(m_events, relations);
        };
        const auto findAlikeAndPlaceMemory = [&] {
            m_details.findAlikeSlices(relations);
            memory.placeInstants(relations);
        };
        const auto replays = [&] {
            attributeReplays(m_events, relations, ops, std::move(captures), m_dialect.nodeOrigins,
                             m_dialect.captureHint);
        };
        const Set nesting = kTimes | kDevices | kParents;
        const std::vector<Pass> passes{
            {nameHostOps, nesting | kFacts, kOps | kFrames | kStrings | kSteps},
            {findAlikeAndPlaceMemory, nesting | kFacts, kHandedOver},
            {[this] { computeAllSelfTimes(); }, kTimes | kOps, kSelfTimes},
            {describeSlices, nesting | kLaunchers | kOps | kFacts, kDetails | kStrings | kHandedOver},
            {[this] { forgetFactsIfDone(); }, kLaunchers, kFacts},
            {[&] { memory.addCounters(*m_gpus); }, nesting | kOps | kSteps | kFacts | kHandedOver,
             kCounters | kStrings | kDevices},
            {replays},
            {[this] { addCounters(m_events, false); }},
        };
        runPasses(passes, relations.slices.size(), m_builder.progress());
    }

private:
    void computeAllSelfTimes()
    {
        const IdRange<LaneId> lanes = m_events.lanes();
        forEachOnAllCores(lanes.size(), [&](std::size_t position, std::size_t /*worker*/) {
            computeSelfTimes(m_builder, LaneId(lanes.first + position));
        });
    }

    /// A load needs the most memory while it adds the allocations, so the slices' arguments are freed first. They must
    /// stay if there is launched work, which needs the external ids afterwards to find its op.
    void forgetFactsIfDone()
    {
        if (m_events.slices.launcher->isUnused())
            m_events.forgetFactsOfSlices();
    }

    /// Gives the slices their roles, and lists the launches and their work.
    void findRoles(SliceRelations& relations)
    {
        struct Correlations {
            std::vector<SliceRelations::Correlation> ofCalls;
            std::vector<SliceRelations::Correlation> ofWork;
        };
        const Chunks chunks(relations.slices);
        std::vector<Correlations> ofChunks(chunks.size());
        // Each worker remembers for itself what the categories mean.
        std::vector<KinetoNames> names(workerCountFor(chunks.size()), KinetoNames(m_events));
        forEachOnAllCores(chunks.size(), [&](std::size_t position, std::size_t worker) {
            for (const SliceId slice : chunks[position]) {
                if (m_events.thread(m_events.slices.lane[slice]).async)
                    continue;
                const Role role = names[worker].role(slice);
                relations.roles[slice] = sliceRoleOf(role);
                if (role == Role::Frame)
                    m_builder.markPythonFrame(slice);
                if (role != Role::RuntimeCall && role != Role::DeviceEvent)
                    continue;
                auto& list = role == Role::RuntimeCall ? ofChunks[position].ofCalls : ofChunks[position].ofWork;
                if (const auto id = m_events.number(slice, kCorrelation))
                    list.push_back({slice, *id});
            }
        });
        const auto join = [&](auto Correlations::*part, std::vector<SliceRelations::Correlation>& whole) {
            std::size_t count = 0;
            for (const Correlations& ofChunk : ofChunks)
                count += (ofChunk.*part).size();
            whole.reserve(count);
            for (Correlations& ofChunk : ofChunks)
                std::ranges::copy(std::exchange(ofChunk.*part, {}), std::back_inserter(whole));
        };
        join(&Correlations::ofCalls, relations.launchCalls);
        join(&Correlations::ofWork, relations.launchedWork);
    }

    /// Places a lane by its first slice that has a meaning, and finds its steps and annotations.
    void readLane(SliceRelations& relations, LaneId lane)
    {
        const bool mayHaveUnfinished = m_events.facts.mayHave(kFinished.id);
        m_openOps.clear();
        for (const SliceId slice : m_events.lane(lane).slices) {
            const SliceRole role = relations.roles[slice];
            if (!m_events.lane(lane).device && m_names.role(slice) != Role::Other)
                m_builder.placeLane(lane,
                                    role == SliceRole::StreamWork ? m_gpus->ofStream(lane) : kinetoCpu(m_events, lane));
            if (role != SliceRole::HostWork)
                continue;
            if (mayHaveUnfinished)
                endIfUnfinished(slice);
            if (const StepId step = m_names.meaning(slice).step)
                relations.stepIntervals.push_back({slice, step});
            if (m_names.opRole(slice) == OpRole::Annotation)
                m_annotations.push_back(slice);
        }
    }

    /// Ends an op that was still open when the profiler stopped. PyTorch gives it the time of that stop, but it cannot
    /// have outlasted the op or the step around it.
    void endIfUnfinished(SliceId slice)
    {
        const Slices& slices = m_events.slices;
        while (!m_openOps.empty() && slices.end(m_openOps.back()) <= slices.start[slice])
            m_openOps.pop_back();
        if (!m_openOps.empty() && slices.end(m_openOps.back()) < slices.end(slice) &&
            m_events.text(slice, kFinished) == "false")
            m_builder.setDuration(slice, slices.end(m_openOps.back()) - slices.start[slice]);
        m_openOps.push_back(slice);
    }

    bool runsHostWork(LaneId lane)
    {
        for (const SliceId slice : m_events.lane(lane).slices) {
            if (const Role role = m_names.role(slice); role != Role::Other && role != Role::DeviceEvent)
                return true;
        }
        return false;
    }

    /// Marks the slices of unknown categories that are an accelerator's work. They lie on no thread of the host, and
    /// have a correlation id, a device or a stream, or else an accelerator's process.
    void findUnknownWork()
    {
        Memo<StringId, bool> isOnPurpose;
        for (const LaneId lane : m_events.lanes()) {
            if (runsHostWork(lane))
                continue;
            const bool isOfAccelerator = namesAccelerator(m_events.processName(lane));
            for (const SliceId slice : m_events.lane(lane).slices) {
                const StringId category = m_events.category(slice);
                if (m_names.role(slice) != Role::Other ||
                    isOnPurpose.get(category, [&] { return isDrawnOnPurpose(text::lowered(m_builder[category])); }))
                    continue;
                if (isOfAccelerator || m_events.number(slice, kCorrelation) || m_events.number(slice, kDevice) ||
                    m_events.number(slice, kineto::kStream))
                    markUnknownWork(m_events, slice);
            }
        }
    }

    /// Ties work to the host's slice in which an arrow of the dialect's leaves for it.
    void addLaunchesByArrows(SliceRelations& relations)
    {
        for (const Arrow& arrow : arrowsOf(m_events)) {
            if (m_builder[arrow.name] == m_dialect.launchArrow && relations.mayBeParent(arrow.from) &&
                relations.roles[arrow.to] == SliceRole::StreamWork) {
                relations.launchCalls.push_back({arrow.from, arrow.to.index});
                relations.launchedWork.push_back({arrow.to, arrow.to.index});
            }
        }
    }

    /// Places the lanes that have no device yet, such as one with nothing but annotations. Each goes to the device that
    /// the other lanes of its process are on.
    void placeRemainingLanes()
    {
        std::vector<DeviceId> deviceOfProcess(m_events.processes.size());
        for (const LaneId lane : m_events.lanes()) {
            if (const DeviceId device = m_events.lane(lane).device)
                deviceOfProcess[m_events.thread(lane).process] = device;
        }
        for (const LaneId lane : m_events.lanes()) {
            if (!m_events.lane(lane).device)
                m_builder.placeLane(lane, deviceOfProcess[m_events.thread(lane).process]);
        }
        m_events.placeOtherLanes(DeviceRole::Other);
    }

    Events& m_events;
    ProfileBuilder& m_builder;
    const TraceHeader& m_header;
    KinetoDialect m_dialect;
    KinetoNames m_names;
    KinetoDetails m_details;
    std::unique_ptr<KinetoGpus> m_gpus;
    std::unique_ptr<AutogradThreads> m_autograd;
    std::vector<SliceId> m_annotations;
    std::vector<SliceId> m_openOps;
};

/// Says how strongly a slice's category suggests that Kineto wrote it.
enum class Evidence : std::uint8_t { Certain, Likely, Neutral, Foreign };

Evidence evidenceOf(const std::string& category, Role role)
{
    if (category == "cpu_op" || category == "cuda_runtime" || category == "cuda_driver" ||
        category == "mtia_ccp_events")
        return Evidence::Certain;
    if (category == "kernel" || category == "operator")
        return Evidence::Likely;
    const bool isKnown = role != Role::Other || category == "trace" || category.starts_with("gpu_");
    return isKnown ? Evidence::Neutral : Evidence::Foreign;
}

/// Says whether Kineto wrote the events. Other producers call a category `kernel` or `operator` too, so such slices
/// count only if they have one of Kineto's ids, or if no slice has a category that is foreign to Kineto.
bool isKineto(Events& events)
{
    KinetoNames names(events);
    Memo<StringId, Evidence> evidenceByCategory;
    bool anyLikely = false;
    bool anyForeign = false;
    for (const SliceId slice : events.sliceIds()) {
        const StringId category = events.category(slice);
        const Evidence evidence = evidenceByCategory.get(
            category, [&] { return evidenceOf(text::lowered(events.builder[category]), names.role(slice)); });
        if (evidence == Evidence::Certain)
            return true;
        if (evidence == Evidence::Likely) {
            if (events.number(slice, kCorrelation) || events.number(slice, kExternalId) ||
                events.number(slice, kDevice))
                return true;
            anyLikely = true;
        }
        anyForeign = anyForeign || evidence == Evidence::Foreign;
    }
    return anyLikely && !anyForeign;
}

} // namespace

KinetoDialect dialectOfPyTorch()
{
    return {.producer = "PyTorch",
            .stacksHint = "PyTorch records Python stacks and modules only when the profiler is given with_stack=True.",
            .flopsHint = "Flops are counted from shapes, which PyTorch records when the profiler is given "
                         "record_shapes=True. Custom kernels have none, and graph replays need their capture.",
            .captureHint = "start the profiler before the graph is captured, or put a trace of the capture in a folder "
                           "capture_traces beside this one",
            .runsPyTorch = true};
}

std::unique_ptr<TraceMapping> mappingInDialect(Events& events, const TraceHeader& header, KinetoDialect dialect)
{
    return std::make_unique<KinetoMapping>(events, header, std::move(dialect));
}

std::unique_ptr<TraceMapping> kinetoMapping(Events& events, const TraceHeader& header)
{
    return isKineto(events) ? mappingInDialect(events, header, dialectOfPyTorch()) : nullptr;
}

} // namespace opscope
