#include "diagnosis/findings/imbalance.h"

#include "diagnosis/findings/culprits.h"
#include "diagnosis/findings/plan_so_far.h"
#include "diagnosis/findings/stall.h"

#include <fmt/format.h>

namespace opscope {

std::optional<Finding> imbalanceOf(const Inspection& inspection)
{
    const Profile& profile = inspection.profile;
    if (inspection.accelerators.size() < 2)
        return {};
    const auto computeOf = [&](const AcceleratorUse& use) { return use.microsPerStep(profile, use.compute); };
    const AcceleratorUse& least = *std::ranges::min_element(inspection.accelerators, {}, computeOf);
    const AcceleratorUse& most = inspection.acceleratorWithMost(&AcceleratorUse::compute);
    const auto isUnequal = [&](double mostMicros) {
        const double difference = mostMicros - computeOf(least);
        return difference >= mostMicros / 4 && inspection.shareOfStep(difference) >= kNotableShare;
    };
    // Where the busiest accelerator's rank is the straggler, that finding has said all this.
    const std::optional<Straggler>& straggler = inspection.summary.straggler;
    if (!isUnequal(computeOf(most)) || (straggler && straggler->rank == most.rank))
        return {};

    const PieceTest isOfBusiest = [&](PieceId piece) {
        const Owner& owner = inspection.ownerOf(piece);
        return owner.activity == Activity::DeviceCompute && profile.deviceOf(owner.slice).accelerator == most.name;
    };
    const std::optional<Stall> stall = longestStall(inspection, isOfBusiest);
    if (stall && !isUnequal(computeOf(most) - stall->lostMicros() / static_cast<double>(most.stepCount)))
        return {};

    double mean = 0;
    for (const AcceleratorUse& use : inspection.accelerators)
        mean += computeOf(use) / static_cast<double>(inspection.accelerators.size());
    std::map<StringId, float> factorOfAccelerator;
    for (const AcceleratorUse& use : inspection.accelerators)
        factorOfAccelerator[use.name] = use.compute > 0 ? static_cast<float>(mean / computeOf(use)) : 1;
    Scenario even = inspection.unchanged();
    inspection.forEachPiece([&](PieceId piece, double) {
        const Owner& owner = inspection.ownerOf(piece);
        if (owner.activity == Activity::DeviceCompute)
            even.factors[piece] =
                factorOfAccelerator.try_emplace(profile.deviceOf(owner.slice).accelerator, 1).first->second;
    });
    return Finding{
        .kind = "unbalanced",
        .title = "The accelerators have unequal work",
        .evidence = fmt::format("{} computes for {}, and {} for {}.", inspection.nameOf(most),
                                inspection.summary.describe(computeOf(most)), inspection.nameOf(least),
                                units::time(computeOf(least))),
        .advice = "Split the batch or the model more evenly.",
        .place = placeOf(inspection, isOfBusiest),
        .link = {&kOpView, [](Options& options) { options.groupBy = Grouping::Device; }},
        .remedy = remedyOf(even),
    };
}

/// Finds accelerators that have unequal work. In a pipeline that is a cause of the bubble, whose finding has said so.
std::vector<Finding> findImbalance(const PlanSoFar& inspection)
{
    const std::optional<Finding> imbalance =
        inspection.reportedKinds.contains("pipeline_bubble") ? std::nullopt : imbalanceOf(inspection);
    return imbalance ? std::vector{*imbalance} : std::vector<Finding>();
}

} // namespace opscope
