#include "diagnosis/findings/collective_changes.h"
#include "diagnosis/findings/culprits.h"

#include <fmt/format.h>

namespace opscope {
namespace {

/// Below this size a collective takes about as long however little it sends.
constexpr std::int64_t kSmallBytes = 256'000;
constexpr double kFewestInStep = 20;
/// The saving assumes that this many small collectives are sent as one.
constexpr double kBucketSize = 10;

} // namespace

std::vector<Finding> findSmallCollectives(const Inspection& inspection)
{
    if (inspection.wallMicrosOf(
            [&](PieceId piece) { return inspection.ownerOf(piece).activity == Activity::Communication; }) == 0)
        return {};
    const Job& job = jobOf(*inspection.summary.index);
    const auto isSmall = [&](const Job::Call& call) {
        const CollectiveShape& shape = job.shapes[call.shape];
        return shape.bytes && *shape.bytes < kSmallBytes && shape.kind < CollectiveKind::SendReceive;
    };
    double count = 0;
    double bytes = 0;
    for (const Job::Call& call : job.calls) {
        const RankCoverage* rank = coverageOfRank(inspection.allSteps, call.rank);
        if (rank == nullptr || !isSmall(call) || !Job::holds(inspection.period, call))
            continue;
        const double perStep = 1 / static_cast<double>(rank->stepCount() * std::ssize(inspection.allSteps) *
                                                       std::ssize(job.members[call.rank].devices));
        count += perStep;
        bytes += perStep * static_cast<double>(*job.shapes[call.shape].bytes);
    }
    if (std::round(count) < kFewestInStep)
        return {};

    const CollectiveChanges changes(inspection, [&](const Job::Call& call) {
        return isSmall(call) ? call.transferMicros() * (1 - 1 / kBucketSize) : 0;
    });
    return {{
        .kind = "small_collectives",
        .title = "Many collectives are too small to use the network",
        .evidence = fmt::format("{} of {} on average own {}.", units::counted(std::llround(count), "collective"),
                                units::bytes(bytes / count),
                                inspection.describeWallTime(inspection.wallMicrosOf(changes.test()))),
        .advice = "Where they do not depend on each other, send several as one: larger buckets in DDP, larger units in "
                  "FSDP, or metrics stacked into one tensor.",
        .frame = frameLabel(inspection.profile, functionOf(inspection, changes.test())),
        .microsAtStake = inspection.savingOf(changes.scenario()),
        .link = linkToOrder(kCollectivesView, "runs"),
    }};
}

} // namespace opscope
