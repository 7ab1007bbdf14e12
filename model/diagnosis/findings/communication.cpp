#include "diagnosis/findings/culprits.h"

#include "diagnosis/findings/collective_changes.h"

#include <fmt/format.h>

namespace opscope {

std::vector<Finding> findExposedCommunication(const Inspection& inspection)
{
    if (inspection.accelerators.empty())
        return {};
    const AcceleratorUse& use = inspection.acceleratorWithMost(&AcceleratorUse::communication);
    if (use.share(use.communication) < kNotableShare)
        return {};

    // Overlap cannot hide the wait for a rank that is late, so only the transfer is taken away.
    const CollectiveChanges changes(inspection, &Job::Call::transferMicros);
    double allMicros = 0;
    double waitMicros = 0;
    for (const Job::Call& call : jobOf(*inspection.summary.index).calls) {
        if (call.rank == use.rank && Job::holds(inspection.period, call)) {
            allMicros += call.micros;
            waitMicros += call.micros - call.transferMicros();
        }
    }
    const std::string waiting =
        jobOf(*inspection.summary.index).members[use.rank].hasWaits && allMicros > 0
            ? fmt::format("Of its time in collectives, {} is waiting for the last rank, which the saving leaves in.",
                          wholePercent(waitMicros / allMicros))
            : "Some of that may be waiting for another rank, which only that rank's trace can show.";
    return {{
        .kind = "communication",
        .title = "Communication is not hidden behind compute",
        .evidence =
            fmt::format("{} communicates without computing for {}. {}", inspection.nameOf(use),
                        inspection.describeWallTime(use.microsPerStep(inspection.profile, use.communication)), waiting),
        .advice = "Start it earlier or with async_op=True, so that it runs beside compute, or send less.",
        .frame = frameLabel(inspection.profile, functionOf(inspection, changes.test())),
        .microsAtStake = inspection.savingOf(changes.scenario()),
        .link = linkToOrder(kCollectivesView, "exposed_micros"),
    }};
}

} // namespace opscope
