#include "analysis/findings/inspection.h"

namespace opscope {

std::vector<Finding> findBlocking(const Inspection& inspection)
{
    if (inspection.accelerators.empty())
        return {};
    const Inspection::HostWait wait = inspection.hostTimeIn(WorkKind::Wait);
    if (!inspection.isNotable(wait.atStake))
        return {};
    return {{
        .kind = "blocking",
        .title = "The host blocks on copies and synchronisation",
        .evidence =
            fmt::format("It waits {}, and cannot queue more work meanwhile.", inspection.describeWallTime(wait.waited)),
        .advice = "Keep values on the accelerator instead of reading them each step, and copy from pinned memory "
                  "without blocking.",
        .microsAtStake = inspection.summary.perStep(wait.atStake),
        .link = wait.link,
        .explainsIdleTime = true,
    }};
}

} // namespace opscope
