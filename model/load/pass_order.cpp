#include "load/pass_order.h"

#include "base/input_limits.h"
#include "load/true_step.h"
#include "passes/backlog.h"
#include "passes/clocks.h"
#include "passes/launches.h"
#include "passes/library_frames.h"
#include "passes/pass.h"
#include "passes/sum_bounds.h"
#include "passes/unrecorded.h"
#include "passes/work_kinds.h"
#include "profile/flow_index.h"
#include "ranks/host_clocks.h"
#include "ranks/job_checks.h"
#include "ranks/step_alignment.h"
#include "steps/found_steps.h"
#include "steps/start_up.h"
#include "steps/stated_times.h"
#include "steps/step_inference.h"
#include "steps/step_passes.h"

#include <fmt/format.h>

#include <algorithm>

namespace opscope {
namespace {

void sortSlices(Profile& profile)
{
    const std::vector<SliceId> order = profile.slices.sortFrom(0);

    for (const LaneId lane : profile.lanes.ids())
        profile.lanes[lane].slices = profile.slices.onLane(lane);
    if (order.empty() || (profile.flows.empty() && profile.recordedWaits.empty()))
        return;

    Column<SliceId, SliceId> newIds(order.size());
    for (std::size_t position = 0; position < order.size(); ++position)
        newIds[order[position]] = SliceId(position);
    for (Flow& flow : profile.flows.edit())
        flow = {newIds[flow.from], newIds[flow.to], flow.kind};
    for (RecordedWait& wait : profile.recordedWaits.edit()) {
        wait.call = newIds[wait.call];
        if (wait.eventRecord)
            wait.eventRecord = newIds[wait.eventRecord];
    }
}

template <class Item>
void sortByTime(std::vector<Item>& items, Ticks Item::*time)
{
    const auto isEarlier = [time](const Item& a, const Item& b) { return a.*time < b.*time; };
    if (!std::is_sorted(items.begin(), items.end(), isEarlier))
        std::stable_sort(items.begin(), items.end(), isEarlier);
}

void completeCounters(Profile& profile)
{
    for (Counter& counter : profile.counters.edit()) {
        sortByTime(counter.samples, &Sample::time);
        sortByTime(counter.allocations, &Allocation::birth);
        // An op may get its stack from a file that is read after its memory.
        for (Allocation& allocation : counter.allocations) {
            if (allocation.op)
                allocation.stack = profile.codeStack(allocation.op);
        }
    }
}

bool hasTooManyArrows(const Profile& profile)
{
    if (profile.inputs.empty())
        return false;
    std::uint64_t arrows = 0;
    for (const SliceId slice : profile.slices.ids()) {
        if (profile.slices.isSummed(slice))
            arrows += profile.ops[profile.slices.op[slice]].inputCount;
    }
    return arrows > limits::kArrows + limits::kArrowsPerSlice * profile.slices.size();
}

void checkArrowCount(Profile& profile)
{
    profile.hasTooManyArrows = hasTooManyArrows(profile);
    if (profile.hasTooManyArrows) {
        profile.notes.add(fmt::format("tensors are not drawn, since they would make more than the limit of {} arrows",
                                      units::grouped(limits::kArrows)));
    }
}

/// Returns `step` as a pass over `profile`.
Pass passOver(Profile& profile, const std::function<void(Profile&)>& step, part::Set reads = part::kEverything,
              part::Set writes = part::kEverything)
{
    return {[&profile, step] { step(profile); }, reads, writes};
}

} // namespace

std::shared_ptr<const Profile> completeProfile(Draft draft, Progress& progress)
{
    using namespace part;
    const auto alignDraftClocks = [&](Profile& profile) { alignClocks(profile, draft.clocks); };
    const auto applyDraftTimes = [&](Profile& profile) { applyStatedTimes(profile, draft.statedRanks); };
    Profile& profile = draft.profile;
    const std::vector<Pass> passes{
        passOver(profile, sortSteps),
        passOver(profile, sortSlices),
        passOver(profile, findLibraryFrames, kStrings, kFrames),
        passOver(profile, alignDraftClocks, kDevices | kStrings, kTimes | kSelfTimes | kRanks | kCounters),
        passOver(profile, linkLaunchesByOp, kTimes | kDevices | kOps | kSteps, kLaunchers),
        passOver(profile, completeCounters, kOps, kCounters),
        passOver(profile, checkSums, kTimes | kSelfTimes | kOps | kDetails | kRanks | kCounters, kNothing),
        passOver(profile, classifyWork, kEverything & ~(kFrames | kCounters), kKindsOfWork),
        // From here on passes add up times, which `checkSums` has shown to be safe.
        passOver(profile, alignHosts),
        passOver(profile, findBacklogs),
        passOver(profile, applyDraftTimes),
        passOver(profile, checkArrowCount),
        passOver(profile, inferSteps),
    };
    progress.begin("Indexing", 2);
    runPasses(passes, profile.slices.size(), progress);
    progress.advance(1);
    draft.profile.notesBeforeSteps = draft.profile.notes;
    completeSteps(draft.profile, progress);
    return correctedToTrueStep(std::move(draft.profile), progress);
}

void completeSteps(Profile& profile, const Progress& progress)
{
    profile.notes = profile.notesBeforeSteps;
    std::vector<Pass> passes;
    // Each of these reads what the one before it has found out about the steps.
    for (const auto step :
         {alignStepsOfRanks, findStepKinds, measureExtents, findStartUp, findUnrecordedTime, checkRanks})
        passes.push_back(passOver(profile, step));
    runPasses(passes, profile.slices.size(), progress);
    profile.notes.sort();
}

} // namespace opscope
