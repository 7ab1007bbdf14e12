#include "diagnosis/findings/culprits.h"

#include <fmt/format.h>

namespace opscope {

/// Finds accelerators that are idle most of the time. Idleness is a symptom, so the saving is what a host that takes no
/// time would gain beyond what other findings explain.
std::vector<Finding> findLowUse(const Inspection& inspection)
{
    constexpr std::size_t kMostListed = 8;
    std::vector<std::string> busyShares;
    for (const AcceleratorUse& use : inspection.accelerators) {
        if (2 * use.idle > use.wall())
            busyShares.push_back(fmt::format("{} {}", inspection.nameOf(use), wholePercent(1 - use.share(use.idle))));
    }
    busyShares.resize(std::min(busyShares.size(), kMostListed));
    const PieceTest isOtherHostWork = [&](PieceId piece) {
        return inspection.isOnHost(piece) && !inspection.isExplained(piece);
    };
    const double micros = busyShares.empty() ? 0 : inspection.wallMicrosOf(isOtherHostWork);
    if (inspection.shareOfStep(micros) < kNotableShare)
        return {};

    const bool lacksStacks = inspection.profile.frames.empty() && inspection.profile.runsPython;
    return {{
        .kind = "low_accelerator_use",
        .title = busyShares.size() == 1 ? "An accelerator is idle most of the time"
                                        : "Accelerators are idle most of the time",
        .evidence =
            fmt::format("Busy share of the wall time: {}. Work on the host that no other finding explains owns {}.",
                        fmt::join(busyShares, ", "), inspection.describeWallTime(micros)),
        .advice = lacksStacks
                      ? "Record Python stacks to see what the host does. Larger batches give each launch more work."
                      : "Follow the critical path on the timeline. Larger batches give each launch more work.",
        .frame = frameLabel(inspection.profile, functionOf(inspection, isOtherHostWork)),
        .microsAtStake =
            std::min(micros, inspection.furtherSavingOf(inspection.scaled(inspection.explained(), isOtherHostWork, 0))),
        .link = linkToOrder(kOpView, kWallKey),
    }};
}

} // namespace opscope
