#include "diagnosis/findings/culprits.h"

#include <fmt/format.h>

namespace opscope {
namespace {

Link linkToCopies()
{
    return linkToOrder(kKernelsView, kWallKey).with([](Options& options) { options.showNames = {"copy"}; });
}

bool isPageableCopy(const Profile& profile, RunId run)
{
    const CopyId copy = run ? profile.detailsOf(run).copy : CopyId();
    return copy && profile.copies[copy].isPageable;
}

/// From pinned memory a copy is taken to be twice as fast, and one to the accelerator does not hold up the host.
Scenario withPinnedMemory(const Inspection& inspection, const PieceTest& isPageable)
{
    constexpr float kPinnedFactor = 0.5;
    const Profile& profile = inspection.profile;
    const Runs& runs = profile.runs;
    // PyTorch follows such a copy with a synchronize in the same op, which non_blocking drops too.
    Column<RunId, bool> isUpload(runs.size());
    for (const RunId run : runs.ids()) {
        const RunId call = runs.launcher[run];
        if (!call || !isPageableCopy(profile, run) ||
            profile.copies[profile.detailsOf(run).copy].direction != Copy::Direction::HostToDevice)
            continue;
        isUpload[call] = true;
        if (runs.parent[call] && profile.hasRole(runs.parent[call], OpRole::Operator))
            isUpload[runs.parent[call]] = true;
    }

    Scenario pinned = inspection.scaled(inspection.unchanged(), isPageable, kPinnedFactor);
    for (const PieceId piece : inspection.graph.pieces.ids()) {
        const RunId run = inspection.ownerOf(piece).run;
        pinned.unblocked[piece] = run && (isUpload[run] || (runs.parent[run] && isUpload[runs.parent[run]]));
    }
    return pinned;
}

} // namespace

std::vector<Finding> findExposedCopies(const Inspection& inspection)
{
    const Profile& profile = inspection.profile;
    const PieceTest isCopy = [&](PieceId piece) { return inspection.ownerOf(piece).activity == Activity::Copy; };
    const PieceTest isPageable = [&](PieceId piece) {
        return isCopy(piece) && isPageableCopy(profile, inspection.ownerOf(piece).run);
    };
    const PieceTest isOther = [&](PieceId piece) { return isCopy(piece) && !isPageable(piece); };

    std::vector<Finding> findings;
    if (const double micros = inspection.wallMicrosOf(isPageable); inspection.shareOfStep(micros) >= kLeastSaving) {
        findings.push_back({
            .kind = "copies",
            .title = "Copies from pageable memory hold up the step",
            .evidence = fmt::format("They take {}, and the host waits for them.", inspection.describeWallTime(micros)),
            .advice = "Use pinned memory, as a DataLoader does with pin_memory=True, and copy with non_blocking=True.",
            .frame = frameLabel(profile, functionOf(inspection, isPageable)),
            .microsAtStake = inspection.savingOf(withPinnedMemory(inspection, isPageable)),
            .link = linkToCopies(),
        });
    }
    if (const double micros = inspection.wallMicrosOf(isOther); inspection.shareOfStep(micros) >= kNotableShare) {
        findings.push_back({
            .kind = "copies",
            .title = "Copies hold up the accelerator",
            .evidence = fmt::format("The step waits for them for {}.", inspection.describeWallTime(micros)),
            .advice = "Copy less, or copy on another stream while computing.",
            .frame = frameLabel(profile, functionOf(inspection, isOther)),
            .microsAtStake = inspection.savingWithout(isOther),
            .link = linkToCopies(),
        });
    }
    return findings;
}

} // namespace opscope
