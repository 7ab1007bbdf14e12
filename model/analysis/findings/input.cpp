#include "analysis/findings/inspection.h"

namespace opscope {

std::vector<Finding> findInputWaits(const Inspection& inspection)
{
    const Inspection::HostWait wait = inspection.hostTimeIn(WorkKind::Input);
    if (!inspection.isNotable(wait.atStake))
        return {};
    return {{
        .kind = "input",
        .title = "The step waits for its input",
        .evidence = fmt::format("Fetching data takes {}.", inspection.describeWallTime(wait.waited)),
        .advice = "Prefetch, use more loader workers, or make the preprocessing cheaper.",
        .microsAtStake = inspection.summary.perStep(wait.atStake),
        .link = wait.link,
        .explainsIdleTime = true,
    }};
}

} // namespace opscope
