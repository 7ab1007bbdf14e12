#include "base/memo.h"
#include "diagnosis/findings/culprits.h"
#include "passes/work_names.h"

#include <fmt/format.h>

#include <cmath>

namespace opscope {

/// Finds calls in which the host waits for the accelerator. A wait costs only the overlap that it prevents. Host code
/// that an earlier finding names would gain from that overlap too, so the saving is what is left once that code is
/// gone.
std::vector<Finding> findBlocking(const Inspection& inspection)
{
    // Reading the loss once a step is usual, so fewer waits than this in a step are reported only if they cost much.
    constexpr double kFewestForLoop = 3;
    const Profile& profile = inspection.profile;
    Scenario withoutWaits = inspection.explained();
    std::vector<PieceId> calls;
    std::set<StringId> types;
    Memo<StringId, bool> isLaunch;
    double count = 0;
    double launchCount = 0;
    inspection.forEachPiece([&](PieceId piece, double perStep) {
        const SliceId slice = inspection.ownerOf(piece).slice;
        if (!slice || profile.slices.work[slice] != WorkKind::Wait || inspection.isExplained(piece))
            return;
        withoutWaits.unblocked[piece] = true;
        calls.push_back(piece);
        types.insert(inspection.opOf(piece)->type);
        count += perStep;
        if (isLaunch.get(inspection.typeOf(slice), [&] {
                return purposeOfCall(profile.strings[inspection.typeOf(slice)]) == CallPurpose::StartKernel;
            }))
            launchCount += perStep;
    });
    if (calls.empty() || inspection.accelerators.empty())
        return {};

    const bool isLoop = count >= kFewestForLoop;
    const double saving = inspection.furtherSavingOf(withoutWaits);
    if (!isLoop && inspection.shareOfStep(saving) < kNotableShare)
        return {};
    const auto wholeCount = std::max<std::int64_t>(std::llround(count), 1);
    return {{
        .kind = "blocking",
        .title = isLoop ? "The host synchronises with the accelerator again and again"
                        : "The host blocks on copies and synchronisation",
        .evidence = fmt::format("It waits for the accelerator in {}{}, and the accelerator then has nothing queued.",
                                units::counted(wholeCount, "call"), inspection.summary.isPerStep ? " a step" : ""),
        .advice =
            launchCount > count / 2
                ? "Most of them are launches. Unset CUDA_LAUNCH_BLOCKING, which is meant for debugging."
                : "Keep values on the accelerator instead of reading them with item(), cpu() or print, and copy from "
                  "pinned memory with non_blocking=True.",
        .frame = frameLabel(profile, callerOfMost(inspection, calls)),
        .microsAtStake = saving,
        .link = inspection.linkToTypes(types),
    }};
}

} // namespace opscope
