#pragma once

#include "base/groups.h"
#include "profile/profile.h"
#include "profile/profile_index.h"

namespace opscope {

/// The summed runs of each op, by start.
class RunsByOp : public Groups<OpId, RunId> {
public:
    explicit RunsByOp(const Profile& profile);
};

/// Every arrow of a profile: the recorded ones, one from each launch to its work, and one along each tensor. A tensor's
/// arrow ends at a run, and starts at the latest run of the producer that started no later in the same step.
class FlowIndex {
public:
    FlowIndex(const Profile& profile, const RunsByOp& runsByOp);

    std::span<const Flow> all() const { return m_byTarget; }
    std::span<const Flow> into(RunId run) const;
    std::span<const Flow> outOf(RunId run) const;

private:
    std::vector<Flow> m_byTarget;
    std::vector<Flow> m_bySource;
};

/// When the arrow leaves its source: at the source's end, or at the target's start if that is earlier.
Ticks departure(const Runs& runs, const Flow& flow);

const RunsByOp& runsByOpOf(const ProfileIndex& index);

const FlowIndex& flowsOf(const ProfileIndex& index);

} // namespace opscope
