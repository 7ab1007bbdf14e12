// The rules about memory share these helpers. Those rules look at the whole recording, and need neither times nor a
// replay.
#pragma once

#include "diagnosis/findings/inspection.h"
#include "memory/pool.h"
#include "profile/frames.h"

namespace opscope {

using PoolRule = std::optional<Finding> (*)(const Profile& profile, const Pool& pool);

/// Returns what `rule` finds in the fullest pool in which it finds anything.
inline std::vector<Finding> findInFullestPool(const Inspection& inspection, PoolRule rule)
{
    for (const Pool& pool : poolsOf(*inspection.summary.index)) {
        inspection.progress.check();
        if (std::optional<Finding> finding = rule(inspection.profile, pool))
            return {std::move(*finding)};
    }
    return {};
}

/// Returns the function that is charged with the blocks that `op` allocated. It is none if `op` is none or has no
/// stack.
inline FrameId functionOf(const Profile& profile, OpId op)
{
    return op ? ownFrame(profile, profile.codeStack(op)) : FrameId();
}

inline Link linkTo(const Pool& pool, Instant at = {})
{
    return {&kMemoryView, [name = pool.name, at](Options& options) {
                options.pool = name;
                options.at = at;
            }};
}

} // namespace opscope
