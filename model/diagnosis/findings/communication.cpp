#include "diagnosis/findings/culprits.h"

#include "diagnosis/findings/collective_changes.h"

#include <fmt/format.h>

namespace opscope {
namespace {

/// Returns a function that gives the part of a call which overlap could hide. It cannot hide the wait for a rank that
/// is late. A send or a receive whose peer was not found may be nearly all wait, so its transfer is taken to be that of
/// the shortest one like it.
std::function<double(const Job::Call&)> hideableMicrosIn(const Job& job)
{
    Column<ShapeRowId, double> shortestOfShape(job.shapes.size(), HUGE_VAL);
    for (const Job::Call& call : job.calls)
        shortestOfShape[call.shape] = std::min(shortestOfShape[call.shape], call.micros);
    return [&job, shortestOfShape](const Job::Call& call) {
        const CollectiveShape& shape = job.shapes[call.shape];
        // A lone rank's SendRecv kernels of no stated size may be all-to-alls, of any sizes.
        const bool isOfPipeline = shape.kind == CollectiveKind::SendReceive && (shape.bytes || job.order.size() > 1);
        return isOfPipeline && !call.match ? shortestOfShape[call.shape] : call.transferMicros();
    };
}

std::string_view adviceToHide(const Program& program)
{
    if (program.usesFsdp)
        return "Let FSDP prefetch in both passes, shard within a node only, or give each rank a larger batch.";
    if (program.usesDdp)
        return "DDP overlaps what it can already. Send less with a bf16 or fp16 compression hook, accumulate gradients "
               "under no_sync, or give each rank a larger batch.";
    if (program.usesPyTorch && !program.isServer)
        return "If the calls are your own, start them earlier or with async_op=True, so that they run beside compute. "
               "Otherwise send less, or give each rank more work for what it sends.";
    return "Split the model over fewer devices, or give each more work for what it sends.";
}

} // namespace

std::vector<Finding> findExposedCommunication(const Inspection& inspection)
{
    if (inspection.accelerators.empty())
        return {};
    const AcceleratorUse& use = inspection.acceleratorWithMost(&AcceleratorUse::communication);
    if (use.share(use.communication) < kNotableShare)
        return {};

    const Job& job = jobOf(*inspection.summary.index);
    const auto hideableMicrosOf = hideableMicrosIn(job);
    const CollectiveChanges changes(inspection, hideableMicrosOf);
    double allMicros = 0;
    double waitMicros = 0;
    for (const Job::Call& call : job.calls) {
        if (call.rank == use.rank && Job::holds(inspection.period, call)) {
            allMicros += call.micros;
            waitMicros += call.micros - hideableMicrosOf(call);
        }
    }
    const std::string waiting =
        job.members[use.rank].hasWaits && allMicros > 0
            ? fmt::format("Of its time in collectives, {} is waiting for the last rank, which the saving leaves in.",
                          wholePercent(waitMicros / allMicros))
            : "Some of that may be waiting for another rank, which only that rank's trace can show.";
    return {{
        .kind = "communication",
        .title = "Communication is not hidden behind compute",
        .evidence =
            fmt::format("{} communicates without computing for {}. {}", inspection.nameOf(use),
                        inspection.describeWallTime(use.microsPerStep(inspection.profile, use.communication)), waiting),
        .advice = std::string(adviceToHide(inspection.program)),
        .place = placeOf(inspection, changes.test()),
        .link = linkToOrder(kCollectivesView, "exposed_micros"),
        .remedy = remedyOf(changes.scenario()),
    }};
}

} // namespace opscope
