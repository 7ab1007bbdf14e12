#include "diagnosis/findings/collective_changes.h"
#include "diagnosis/findings/culprits.h"

#include <fmt/format.h>

namespace opscope {
namespace {

/// Below this size a collective takes about as long however little it sends.
constexpr std::int64_t kSmallBytes = 256'000;
/// Where no size is stated, a transfer that is over this soon is known to be small.
constexpr double kShortTransferMicros = 50;
constexpr double kFewestInStep = 20;
/// The saving assumes that this many small collectives are sent as one.
constexpr double kBucketSize = 10;

} // namespace

std::vector<Finding> findSmallCollectives(const Inspection& inspection)
{
    // Each collective of a served model's layers needs the one before it, so they cannot be sent as one.
    if (inspection.program.isServer || inspection.wallMicrosOf([&](PieceId piece) {
            return inspection.ownerOf(piece).activity == Activity::Communication;
        }) == 0)
        return {};
    const Job& job = jobOf(*inspection.summary.index);
    const auto isSmall = [&](const Job::Call& call) {
        const CollectiveShape& shape = job.shapes[call.shape];
        const bool isLittle = shape.bytes ? *shape.bytes < kSmallBytes : call.transferMicros() < kShortTransferMicros;
        return isLittle && shape.kind < CollectiveKind::SendReceive;
    };
    double count = 0;
    double bytes = 0;
    double micros = 0;
    bool hasAllSizes = true;
    for (const Job::Call& call : job.calls) {
        const RankCoverage* rank = coverageOfRank(inspection.coverage, call.rank);
        if (rank == nullptr || !isSmall(call) || !Job::holds(inspection.period, call))
            continue;
        const double perStep = 1 / static_cast<double>(rank->stepCount() * std::ssize(inspection.coverage) *
                                                       std::ssize(job.members[call.rank].devices));
        count += perStep;
        bytes += perStep * static_cast<double>(job.shapes[call.shape].bytes.value_or(0));
        micros += perStep * call.transferMicros();
        hasAllSizes = hasAllSizes && job.shapes[call.shape].bytes;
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
                                hasAllSizes ? units::bytes(bytes / count) : units::time(micros / count),
                                inspection.describeWallTime(inspection.wallMicrosOf(changes.test()))),
        .advice = "Where they do not depend on each other, send several as one: larger buckets in DDP, larger units in "
                  "FSDP, or metrics stacked into one tensor.",
        .place = placeOf(inspection, changes.test()),
        .link = linkToOrder(kCollectivesView, "runs"),
        .remedy = remedyOf(changes.scenario()),
    }};
}

} // namespace opscope
