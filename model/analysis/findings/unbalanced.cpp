#include "analysis/findings/inspection.h"

namespace opscope {

std::vector<Finding> findImbalance(const Inspection& inspection)
{
    const Summary& summary = inspection.summary;
    if (inspection.accelerators.empty())
        return {};
    const auto least = std::ranges::min_element(inspection.accelerators, {}, &AcceleratorUse::compute);
    const auto most = std::ranges::max_element(inspection.accelerators, {}, &AcceleratorUse::compute);
    const Ticks difference = most->compute - least->compute;
    const bool differsByAQuarter = difference >= most->compute / 4;
    if (!differsByAQuarter || !inspection.isNotable(difference))
        return {};
    return {{
        .kind = "unbalanced",
        .title = "The accelerators have unequal work",
        .evidence = fmt::format("{} computes for {}, and {} for {}.", inspection.nameOf(*most),
                                summary.describe(summary.perStep(most->compute)), inspection.nameOf(*least),
                                units::time(summary.perStep(least->compute))),
        .advice = "Split the batch or the model more evenly.",
        .microsAtStake = summary.perStep(difference),
        .link = {&kOpView, {"-group_by", "device"}},
    }};
}

} // namespace opscope
