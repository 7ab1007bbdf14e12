#include "diagnosis/findings/culprits.h"

#include "diagnosis/findings/plan_so_far.h"

#include <fmt/format.h>

namespace opscope {
namespace {

Link linkToCopies()
{
    return linkToOrder(kKernelsView, kWallKey).with([](Options& options) { options.showNames = {"copy"}; });
}

bool isPageableCopy(const Profile& profile, SliceId slice)
{
    const CopyId copy = slice ? profile.detailsOf(slice).copy : CopyId();
    return copy && profile.copies[copy].isPageable;
}

/// Returns the scenario in which the pageable copies use pinned memory. Such a copy is taken to be twice as fast, and a
/// copy to the accelerator does not hold up the host.
Scenario withPinnedMemory(const PlanSoFar& inspection, const PieceTest& isPageable)
{
    constexpr float kPinnedFactor = 0.5;
    const Profile& profile = inspection.profile;
    const Slices& slices = profile.slices;
    // PyTorch follows a pageable upload with a synchronize in the same op, and non_blocking drops that too.
    Column<SliceId, bool> isUpload(slices.size());
    for (const SliceId slice : slices.ids()) {
        const SliceId call = slices.launcher[slice];
        if (!call || !isPageableCopy(profile, slice) ||
            profile.copies[profile.detailsOf(slice).copy].direction != Copy::Direction::HostToDevice)
            continue;
        isUpload[call] = true;
        if (slices.parent[call] && profile.hasRole(slices.parent[call], OpRole::Operator))
            isUpload[slices.parent[call]] = true;
    }

    Scenario pinned = inspection.scaled(inspection.unchanged(), isPageable, kPinnedFactor);
    for (const PieceId piece : inspection.graph.pieces.ids()) {
        const SliceId slice = inspection.ownerOf(piece).slice;
        pinned.unblocked[piece] =
            slice && (isUpload[slice] || (slices.parent[slice] && isUpload[slices.parent[slice]]));
    }
    return pinned;
}

} // namespace

std::vector<Finding> findExposedCopies(const PlanSoFar& inspection)
{
    const Profile& profile = inspection.profile;
    const PieceTest isCopy = [&](PieceId piece) {
        const Owner& owner = inspection.ownerOf(piece);
        if (owner.activity != Activity::Copy || inspection.isExplained(piece))
            return false;
        // What a read of a few values costs is the wait, which has a rule of its own.
        const CopyId copy = profile.detailsOf(owner.slice).copy;
        return !copy || !profile.copies[copy].isSmallRead();
    };
    const PieceTest isPageable = [&](PieceId piece) {
        return isCopy(piece) && isPageableCopy(profile, inspection.ownerOf(piece).slice);
    };
    const PieceTest isOther = [&](PieceId piece) { return isCopy(piece) && !isPageable(piece); };

    std::vector<Finding> findings;
    if (const double micros = inspection.wallMicrosOf(isPageable); inspection.shareOfStep(micros) >= kLeastSaving) {
        Remedy remedy = remedyOf(withPinnedMemory(inspection, isPageable));
        remedy.explains = [pinned = remedy.scenario](PieceId piece) { return pinned->unblocked[piece]; };
        findings.push_back({
            .kind = "copies",
            .title = "Copies from pageable memory hold up the step",
            .evidence = fmt::format("They take {}, and the host waits for them.", inspection.describeWallTime(micros)),
            .advice =
                inspection.program.usesPyTorch
                    ? "Use pinned memory, as a DataLoader does with pin_memory=True, and copy with non_blocking=True."
                    : "Copy from pinned memory, as cudaMallocHost gives it, and do not wait for the copy.",
            .place = placeOf(inspection, isPageable),
            .link = linkToCopies(),
            .remedy = remedy,
        });
    }
    if (const double micros = inspection.wallMicrosOf(isOther); inspection.shareOfStep(micros) >= kNotableShare) {
        findings.push_back({
            .kind = "copies",
            .title = "Copies hold up the accelerator",
            .evidence = fmt::format("The step waits for them for {}.", inspection.describeWallTime(micros)),
            .advice = inspection.program.usesJax
                          ? "Keep more of the arrays on the device, or move them while other work runs."
                          : "Copy less, or copy on another stream while computing.",
            .place = placeOf(inspection, isOther),
            .link = linkToCopies(),
            .remedy = inspection.removing(isOther),
        });
    }
    return findings;
}

} // namespace opscope
