#include "analysis/findings/inspection.h"

namespace opscope {

std::vector<Finding> findExposedCommunication(const Inspection& inspection)
{
    if (inspection.accelerators.empty())
        return {};
    const AcceleratorUse& use = inspection.acceleratorWithMost(&AcceleratorUse::communication);
    if (!inspection.isNotable(use.communication))
        return {};
    return {{
        .kind = "communication",
        .title = "Communication is not hidden behind compute",
        .evidence = fmt::format("{} communicates without computing for {}.", inspection.nameOf(use),
                                inspection.describeWallTime(use.communication)),
        .advice = "Overlap it with the backward pass, send less, or check whether another rank arrives late.",
        .microsAtStake = inspection.summary.perStep(use.communication),
        .link = {&kGraphView},
    }};
}

} // namespace opscope
