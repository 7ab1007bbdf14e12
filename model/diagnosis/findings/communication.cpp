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

/// Says whether the call was launched by the backward pass, as DDP's all-reduces are.
bool isOfBackwardPass(const Inspection& inspection, const Job::Call& call)
{
    const Slices& slices = inspection.profile.slices;
    const SliceId onHost = slices.launcher[call.slice] ? slices.launcher[call.slice] : call.slice;
    const std::vector<ResourceId>& resources = inspection.graph.ranks[call.rank].resources;
    return std::ranges::any_of(resources, [&](ResourceId id) {
        const Resource& thread = inspection.graph.resources[id];
        return thread.kind == Resource::Kind::AutogradThread && thread.lane == slices.lane[onHost];
    });
}

/// Returns advice that fits `call`, which is of the kind of collective that is exposed most.
std::string_view adviceToHide(const Inspection& inspection, const Job::Call& call, CollectiveKind kind)
{
    const Program& program = inspection.program;
    if (program.usesFsdp && (kind == CollectiveKind::AllGather || kind == CollectiveKind::ReduceScatter))
        return "Let FSDP prefetch in both passes, shard within a node only, or give each rank a larger batch.";
    if (kind == CollectiveKind::AllReduce && (program.usesDdp || isOfBackwardPass(inspection, call)))
        return "DDP overlaps what it can already. Send less with a bf16 or fp16 compression hook, accumulate gradients "
               "under no_sync, or give each rank a larger batch.";
    if (kind == CollectiveKind::AllToAll || kind == CollectiveKind::SendReceive || kind > CollectiveKind::Other)
        return "Most of it is the exchange of activations. Send them in a smaller number type, or let another batch "
               "compute meanwhile.";
    if (program.usesPyTorch && !program.isServer)
        return "Start it earlier or with async_op=True, so that it runs beside compute, or send less.";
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
    std::map<CollectiveKind, double> exposedMicros;
    std::map<CollectiveKind, const Job::Call*> mostExposed;
    for (const Job::Call& call : job.calls) {
        if (call.rank == use.rank && Job::holds(inspection.period, call)) {
            allMicros += call.micros;
            waitMicros += call.micros - hideableMicrosOf(call);
            const CollectiveKind kind = job.shapes[call.shape].kind;
            exposedMicros[kind] += call.exposedMicros;
            if (const Job::Call*& most = mostExposed[kind]; most == nullptr || call.exposedMicros > most->exposedMicros)
                most = &call;
        }
    }
    if (exposedMicros.empty())
        return {};
    const CollectiveKind kind =
        std::ranges::max_element(exposedMicros, {}, [](const auto& entry) { return entry.second; })->first;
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
        .advice = std::string(adviceToHide(inspection, *mostExposed[kind], kind)),
        .place = placeOf(inspection, changes.test()),
        .link = linkToOrder(kCollectivesView, "exposed_micros"),
        .remedy = remedyOf(changes.scenario()),
    }};
}

} // namespace opscope
