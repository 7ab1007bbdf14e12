#pragma once

#include "base/progress.h"
#include "profile/profile.h"
#include "profile/profile_index.h"

namespace opscope {

/// Every Python stack of a recording. The profile has only those that hold an op, since finding the others takes a
/// pass over all frames. Its stacks keep their ids here.
class CallTree {
public:
    CallTree(const Profile& profile, const Progress& progress);

    Column<StackId, Stack> stacks;

    /// The stack that ends in the frame which `slice` is a slice of; none for any other run.
    StackId stackOf(SliceId slice) const
    {
        return slice.index < m_stackOfSlice.size() ? m_stackOfSlice[slice] : StackId();
    }

    /// Adds each stack's own value to those of its callers.
    Column<StackId, double> withCallees(Column<StackId, double> own) const;

private:
    Column<SliceId, StackId> m_stackOfSlice;
};

const CallTree& callTreeOf(const ProfileIndex& index, const Progress& progress);

} // namespace opscope
