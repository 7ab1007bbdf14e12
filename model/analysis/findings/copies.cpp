#include "analysis/findings/inspection.h"

namespace opscope {

std::vector<Finding> findExposedCopies(const Inspection& inspection)
{
    if (inspection.accelerators.empty())
        return {};
    const AcceleratorUse& use = inspection.acceleratorWithMost(&AcceleratorUse::copies);
    if (!inspection.isNotable(use.copies))
        return {};
    return {{
        .kind = "copies",
        .title = "Copies hold up the accelerator",
        .evidence = fmt::format("{} does nothing but copy for {}.", inspection.nameOf(use),
                                inspection.describeWallTime(use.copies)),
        .advice = "Copy less, or copy on another stream while computing.",
        .microsAtStake = inspection.summary.perStep(use.copies),
        .link = {&kOpView, {"-order_by", "accelerator_micros", "-group_by", "kernel"}},
    }};
}

} // namespace opscope
