#include "base/memo.h"
#include "diagnosis/findings/culprits.h"
#include "passes/work_names.h"

#include <cmath>
#include <fmt/format.h>

namespace opscope {
namespace {

/// Says whether the driver's allocation calls go on after the start-up. A caching allocator is in trouble if it still
/// calls the driver in half of the steps or, with a single step, if it takes memory again and again after giving some
/// back.
bool goOnAfterStartUp(const Inspection& inspection, const std::vector<PieceId>& calls)
{
    constexpr int kFewestRounds = 3;
    const Profile& profile = inspection.profile;
    std::set<StepId> steps;
    Memo<StringId, bool> isFree;
    int roundCount = 0;
    bool hasFreed = false;
    for (const PieceId call : calls) {
        const StepId step = profile.slices.step[inspection.ownerOf(call).slice];
        if (step && step.index > 0)
            steps.insert(step);
        const StringId type = inspection.opOf(call)->type;
        const bool frees =
            isFree.get(type, [&] { return purposeOfCall(profile.strings[type]) == CallPurpose::FreeMemory; });
        roundCount += std::exchange(hasFreed, frees) && !frees ? 1 : 0;
    }
    const std::int64_t stepCount = inspection.coverage.front().stepCount();
    return stepCount < 2 ? roundCount >= kFewestRounds : 2 * std::ssize(steps) >= stepCount - 1;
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
    if (calls.empty() || !goOnAfterStartUp(inspection, calls))
        return {};

    Scenario cached = inspection.scaled(inspection.unchanged(), isCall, 0);
    for (const PieceId call : calls)
        cached.unblocked[call] = true;
    Remedy remedy = remedyOf(std::move(cached));
    remedy.explains = isCall;
    return {{
        .kind = "allocation",
        .title = "Memory is taken from the driver and given back again and again",
        .evidence = fmt::format("{} calls such as cudaMalloc and cudaFree take {}, and each free waits for the GPU.",
                                units::count(std::ceil(count)), inspection.summary.describe(micros)),
        .advice = inspection.program.usesPyTorch
                      ? "Do not call empty_cache in the loop. If shapes vary or memory is nearly full, set "
                        "PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True."
                      : "Allocate the buffers once and use them again, or take them from a pool with cudaMallocAsync.",
        .place = callerOfMost(inspection, calls),
        .link = inspection.linkToTypes(types),
        .remedy = remedy,
    }};
}

} // namespace opscope
