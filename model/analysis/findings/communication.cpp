#include "analysis/findings/blame.h"

#include <fmt/format.h>

namespace opscope {

std::vector<Finding> findExposedCommunication(const Inspection& inspection)
{
    if (inspection.accelerators.empty())
        return {};
    const AcceleratorUse& use = inspection.acceleratorWithMost(&AcceleratorUse::communication);
    if (use.share(use.communication) < kNotableShare)
        return {};

    const PieceTest isCollective = [&](PieceId piece) {
        return inspection.ownerOf(piece).activity == Activity::Communication;
    };
    return {{
        .kind = "communication",
        .title = "Communication is not hidden behind compute",
        .evidence = fmt::format("{} communicates without computing for {}.", inspection.nameOf(use),
                                inspection.describeWallTime(use.microsPerStep(inspection.profile, use.communication))),
        .advice = "Overlap it with the backward pass, send less, or check whether another rank arrives late.",
        .frame = frameLabel(inspection.profile, functionOf(inspection, isCollective)),
        .microsAtStake = inspection.savingWithout(isCollective),
        .link = {viewNamed("kernels"), {"-show_name_regexes", "collective", "-order_by", std::string(kWallKey)}},
    }};
}

} // namespace opscope
