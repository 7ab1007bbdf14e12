#pragma once

#include "base/groups.h"
#include "profile/profile.h"
#include "profile/profile_index.h"

namespace opscope {

/// Lists the summed slices of each op, sorted by start.
class SlicesByOp : public Groups<OpId, SliceId> {
public:
    explicit SlicesByOp(const Profile& profile);
};

/// Holds every arrow of a profile: the recorded ones, one from each launch to its work, and one along each tensor. A
/// tensor's arrow ends at a slice of the op that takes the tensor. It starts at the producer's latest slice that
/// started no later, if that is in the same step.
class FlowIndex {
public:
    FlowIndex(const Profile& profile, const SlicesByOp& slicesByOp);

    std::span<const Flow> all() const { return m_byTarget; }
    std::span<const Flow> into(SliceId slice) const;
    std::span<const Flow> outOf(SliceId slice) const;

private:
    std::vector<Flow> m_byTarget;
    std::vector<Flow> m_bySource;
};

/// Returns when the arrow leaves its source. That is at the source's end, or at the target's start if that is earlier,
/// but never before the source starts.
Ticks departure(const Slices& slices, const Flow& flow);

const SlicesByOp& slicesByOpOf(const ProfileIndex& index);

const FlowIndex& flowsOf(const ProfileIndex& index);

} // namespace opscope
