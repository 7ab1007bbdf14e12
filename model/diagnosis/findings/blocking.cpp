#include "base/memo.h"
#include "diagnosis/findings/culprits.h"
#include "diagnosis/findings/spans.h"
#include "passes/work_names.h"

#include "diagnosis/findings/plan_so_far.h"

#include <fmt/format.h>

#include <cmath>

namespace opscope {
namespace {

/// Holds the copies that read a few values back to the host, and the ops that make them.
struct SmallReads {
    Column<SliceId, bool> isCopy;
    std::vector<SliceId> ops;
};

SmallReads smallReadsOf(const Profile& profile)
{
    const Slices& slices = profile.slices;
    SmallReads reads{Column<SliceId, bool>(slices.size())};
    for (const SliceId slice : slices.ids()) {
        const CopyId id = slices.work[slice] == WorkKind::Copy ? profile.detailsOf(slice).copy : CopyId();
        const SliceId call = id ? slices.launcher[slice] : SliceId();
        if (!call || !profile.copies[id].isSmallRead())
            continue;
        reads.isCopy[slice] = true;
        const SliceId op = slices.parent[call];
        reads.ops.push_back(op && profile.hasRole(op, OpRole::Operator) ? op : call);
    }
    return reads;
}

std::string_view adviceAgainstWaits(const Program& program, bool areLaunches, bool areReads)
{
    if (areLaunches)
        return "Most of them are launches. Unset CUDA_LAUNCH_BLOCKING, which is meant for debugging.";
    if (!program.usesPyTorch)
        return "Queue the next work before waiting, and wait only where the host needs a result.";
    if (areReads)
        return "Most of them read a few values, as item(), tolist(), nonzero() and an if on a tensor do. Keep the "
               "values "
               "on the accelerator, or stack them and read them once.";
    return "Copy from and to pinned memory with non_blocking=True, and call synchronize only where the host needs a "
           "result.";
}

} // namespace

/// Finds calls in which the host waits for the accelerator. A wait costs the overlap that it prevents, and a loop that
/// reads values one by one also costs the reads themselves.
std::vector<Finding> findBlocking(const PlanSoFar& inspection)
{
    // Reading the loss once a step is usual, so fewer waits than this in a step are reported only if they cost much.
    constexpr double kFewestForLoop = 3;
    if (inspection.accelerators.empty())
        return {};
    const Profile& profile = inspection.profile;
    Scenario withoutWaits = inspection.unchanged();
    std::vector<PieceId> calls;
    std::set<StringId> types;
    Memo<StringId, bool> isLaunch;
    double count = 0;
    double launchCount = 0;
    SliceId previousOp;
    inspection.forEachPiece([&](PieceId piece, double perStep) {
        const SliceId slice = inspection.ownerOf(piece).slice;
        if (!slice || profile.slices.work[slice] != WorkKind::Wait || inspection.isExplained(piece))
            return;
        withoutWaits.unblocked[piece] = true;
        calls.push_back(piece);
        types.insert(inspection.opOf(piece)->type);
        // One op may wait in a copy and then in a synchronize, which the user knows as one wait.
        const SliceId parent = profile.slices.parent[slice];
        const SliceId op = parent && profile.hasRole(parent, OpRole::Operator) ? parent : slice;
        if (std::exchange(previousOp, op) == op)
            return;
        count += perStep;
        if (isLaunch.get(inspection.typeOf(slice), [&] {
                return purposeOfCall(profile.strings[inspection.typeOf(slice)]) == CallPurpose::StartKernel;
            }))
            launchCount += perStep;
    });
    if (calls.empty())
        return {};

    const bool isLoop = std::round(count) >= kFewestForLoop;
    const auto reads = std::make_shared<const SmallReads>(smallReadsOf(profile));
    const double readCount = countPerStep(inspection, reads->ops);
    PieceTest isRead;
    if (std::round(readCount) >= kFewestForLoop) {
        isRead = [&inspection, reads, isInRead = Spans(inspection, reads->ops).test()](PieceId piece) {
            const SliceId slice = inspection.ownerOf(piece).slice;
            return slice && (reads->isCopy[slice] || isInRead(piece)) && !inspection.isExplained(piece);
        };
        withoutWaits = inspection.scaled(std::move(withoutWaits), isRead, 0);
    }
    Remedy remedy = remedyOf(std::move(withoutWaits));
    remedy.explains = isRead;
    remedy.mayBeSymptom = true;
    remedy.leastShareOfStep = isLoop ? kLeastSaving : kNotableShare;
    const auto wholeCount = std::max<std::int64_t>(std::llround(count), 1);
    return {{
        .kind = "blocking",
        .title = isLoop ? "The host synchronises with the accelerator again and again"
                        : "The host blocks on copies and synchronisation",
        .evidence = fmt::format("It waits for the accelerator in {}{}, and the accelerator then has nothing queued.",
                                units::counted(wholeCount, "call"), inspection.summary.isPerStep ? " a step" : ""),
        .advice = std::string(adviceAgainstWaits(inspection.program, launchCount > count / 2, readCount > count / 2)),
        .place = callerOfMost(inspection, calls),
        .link = inspection.linkToTypes(types),
        .remedy = remedy,
    }};
}

} // namespace opscope
