#pragma once

#include "base/groups.h"
#include "costs/formulas.h"
#include "profile/profile_index.h"

namespace opscope {

using CostId = Id<struct CostTag>;
using CostedId = Id<struct CostedTag>;

/// One execution whose flops or bytes count, or should but are unknown. Of nested ops it is the outermost that has a
/// formula, so nothing counts twice.
struct CostedSlice {
    /// The op's run, or a kernel or copy that counts by itself. In a TensorFlow 1 graph it stands for all of its op's
    /// runs in one step.
    SliceId slice;
    CostId cost;
    /// The longest of the kernels that do its work; none if it has no kernels.
    SliceId mainKernel;
    /// That of its cost, or TF32 if its kernels show that.
    std::optional<NumberType> arithmetic;
    /// A copy to or from the host, which the device's memory does not limit.
    bool leavesDevice = false;
    /// The time of all kernels below it, or its own if it computes on the host. It is 0 if that is unknown.
    Ticks ticks = 0;
};

/// The costs of a recording's runs.
class CostIndex {
public:
    explicit CostIndex(const Profile& profile);

    /// Whether building an index could find flops beyond those that the profile's ops state.
    static bool hasFlopsOfSlices(const Profile& profile)
    {
        return !profile.signatures.empty() || !profile.statedCosts.empty();
    }

    struct KernelShare {
        SliceId kernel;
        /// Of the op's flops and bytes. The kernels of a matmul's class share them by time, and its helpers get none.
        double fraction = 0;
    };

    const Cost& costOf(const CostedSlice& costed) const { return costs[costed.cost]; }

    Column<CostId, Cost> costs;
    /// In the order of their runs, and so in order of time on each thread. Those of a TensorFlow 1 graph come last.
    Column<CostedId, CostedSlice> slices;
    Groups<CostedId, KernelShare> kernels;
    /// Whether any run has flops. If so, they add up without overflow.
    bool hasFlops = false;
};

const CostIndex& costsOf(const ProfileIndex& index);

} // namespace opscope
