#pragma once

#include "base/progress.h"
#include "profile/profile.h"
#include "profile/profile_index.h"

namespace opscope {

/// Holds every Python stack of a recording. The profile has only the stacks that hold an op, since finding the others
/// takes a pass over all frames. The profile's stacks keep their ids here.
class CallTree {
public:
    CallTree(const Profile& profile, const Progress& progress);

    Column<StackId, Stack> stacks;

    /// Returns the stack that ends in the Python frame which `slice` records. It is none for any other kind of slice.
    StackId stackOf(SliceId slice) const
    {
        return slice.index < m_stackOfSlice.size() ? m_stackOfSlice[slice] : StackId();
    }

    /// Returns each stack's total, which is its value in `own` plus the values of all that it calls.
    Column<StackId, double> withCallees(Column<StackId, double> own) const;

private:
    Column<SliceId, StackId> m_stackOfSlice;
};

const CallTree& callTreeOf(const ProfileIndex& index, const Progress& progress);

} // namespace opscope
