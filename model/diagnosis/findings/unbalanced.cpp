#include "diagnosis/findings/culprits.h"

#include <fmt/format.h>

namespace opscope {

/// Finds accelerators that have unequal work. The saving is what the busiest accelerator's rank would gain if that
/// accelerator had only the mean work of all accelerators.
std::vector<Finding> findImbalance(const Inspection& inspection)
{
    const Profile& profile = inspection.profile;
    if (inspection.accelerators.size() < 2)
        return {};
    const auto computeOf = [&](const AcceleratorUse& use) { return use.microsPerStep(profile, use.compute); };
    const AcceleratorUse& least = *std::ranges::min_element(inspection.accelerators, {}, computeOf);
    const AcceleratorUse& most = inspection.acceleratorWithMost(&AcceleratorUse::compute);
    const double difference = computeOf(most) - computeOf(least);
    if (difference < computeOf(most) / 4 || inspection.shareOfStep(difference) < kNotableShare)
        return {};

    double mean = 0;
    for (const AcceleratorUse& use : inspection.accelerators)
        mean += computeOf(use) / static_cast<double>(inspection.accelerators.size());
    const PieceTest isOfBusiest = [&](PieceId piece) {
        const Owner& owner = inspection.ownerOf(piece);
        return owner.activity == Activity::DeviceCompute && profile.deviceOf(owner.slice).accelerator == most.name;
    };
    const Scenario even =
        inspection.scaled(inspection.unchanged(), isOfBusiest, static_cast<float>(mean / computeOf(most)));
    const Coverage ofItsRank{*coverageOfRank(inspection.coverage, most.rank)};
    const double predicted = Replay(*inspection.summary.index, ofItsRank, even, inspection.progress).microsPerStep();
    return {{
        .kind = "unbalanced",
        .title = "The accelerators have unequal work",
        .evidence = fmt::format("{} computes for {}, and {} for {}.", inspection.nameOf(most),
                                inspection.summary.describe(computeOf(most)), inspection.nameOf(least),
                                units::time(computeOf(least))),
        .advice = "Split the batch or the model more evenly.",
        .frame = frameLabel(profile, functionOf(inspection, isOfBusiest)),
        .microsAtStake = wallMicrosPerStep(profile, ofItsRank) - predicted,
        .link = {&kOpView, [](Options& options) { options.groupBy = Grouping::Device; }},
    }};
}

} // namespace opscope
