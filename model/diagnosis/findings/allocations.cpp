#include "base/memo.h"
#include "diagnosis/findings/culprits.h"
#include "passes/work_names.h"

#include <cmath>
#include <fmt/format.h>

namespace opscope {
namespace {

bool launchesAfter(const Slices& slices, Ticks time)
{
    for (const SliceId slice : slices.ids()) {
        if (slices.kind[slice] == SliceKind::Accelerator && slices.start[slice] > time)
            return true;
    }
    return false;
}

/// Says whether the driver's allocation calls go on after the warm-up. A caching allocator takes its memory in the
/// first step. It is in trouble if it still calls the driver in half of the later steps or, where there are no later
/// steps, if it gives memory back before the accelerator's work is over.
bool isSteadyState(const Inspection& inspection, const std::vector<PieceId>& calls)
{
    const Profile& profile = inspection.profile;
    std::set<StepId> steps;
    Ticks firstFree = std::numeric_limits<Ticks>::max();
    Memo<StringId, bool> isFree;
    for (const PieceId call : calls) {
        const StepId step = profile.slices.step[inspection.ownerOf(call).slice];
        if (step && step.index > 0)
            steps.insert(step);
        const StringId type = inspection.opOf(call)->type;
        if (isFree.get(type, [&] { return purposeOfCall(profile.strings[type]) == CallPurpose::FreeMemory; }))
            firstFree = std::min(firstFree, profile.slices.start[inspection.ownerOf(call).slice]);
    }
    const std::int64_t stepCount = inspection.coverage.front().stepCount();
    return stepCount < 2 ? launchesAfter(profile.slices, firstFree) : 2 * std::ssize(steps) >= stepCount - 1;
}

} // namespace

std::vector<Finding> findAllocations(const Inspection& inspection)
{
    const Profile& profile = inspection.profile;
    const PieceTest isCall = [&](PieceId piece) {
        const SliceId slice = inspection.ownerOf(piece).slice;
        return slice && inspection.profile.slices.work[slice] == WorkKind::Allocation &&
               inspection.profile.hasRole(slice, OpRole::RuntimeCall);
    };
    std::vector<PieceId> calls;
    std::set<StringId> types;
    double count = 0;
    double micros = 0;
    inspection.forEachPiece([&](PieceId piece, double perStep) {
        if (!isCall(piece))
            return;
        calls.push_back(piece);
        types.insert(inspection.opOf(piece)->type);
        count += perStep;
        micros += perStep * profile.micros(profile.slices.duration[inspection.ownerOf(piece).slice]);
    });
    if (calls.empty() || !isSteadyState(inspection, calls))
        return {};

    Scenario cached = inspection.scaled(inspection.unchanged(), isCall, 0);
    for (const PieceId call : calls)
        cached.unblocked[call] = true;
    return {{
        .kind = "allocation",
        .title = "Memory is taken from the driver and given back in steady state",
        .evidence = fmt::format("{} calls such as cudaMalloc and cudaFree take {}, and each free waits for the GPU.",
                                units::count(std::ceil(count)), inspection.summary.describe(micros)),
        .advice = "Do not call empty_cache in the loop. If shapes vary or memory is nearly full, set "
                  "PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True.",
        .frame = frameLabel(profile, callerOfMost(inspection, calls)),
        .microsAtStake = inspection.savingOf(cached),
        .link = inspection.linkToTypes(types),
        .explains = isCall,
    }};
}

} // namespace opscope
