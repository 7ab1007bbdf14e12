#pragma once

#include "base/groups.h"
#include "costs/formulas.h"
#include "profile/profile_index.h"

namespace opscope {

using CostId = Id<struct CostTag>;
using CostedId = Id<struct CostedTag>;

/// Describes one execution whose flops or bytes count, or should count but are unknown. Of nested ops, only the
/// outermost that has a formula is costed, so nothing counts twice.
struct CostedSlice {
    /// The op's slice, or a kernel or copy that counts by itself. In a TensorFlow 1 graph it stands for all of its op's
    /// slices in one step.
    SliceId slice;
    CostId cost;
    /// The longest of the kernels that do the slice's work. It is none if the slice has no kernels.
    SliceId mainKernel;
    /// The type of number that the slice computes in. It is that of its cost, unless its main kernel shows that it is
    /// TF32 or runs on a TPU.
    std::optional<NumberType> arithmetic;
    /// The time of all kernels below the slice, or its own time if it computes on the host. It is 0 if that is unknown.
    Ticks ticks = 0;
};

/// Holds the flops and bytes of a recording's slices, and says which kernels do that work.
class CostIndex {
public:
    explicit CostIndex(const Profile& profile);

    struct KernelShare {
        SliceId kernel;
        /// The kernel's share of the op's flops and bytes. Kernels share them by time. If some are of a class that has
        /// flops, such as matmul, the others are helpers and get none.
        double fraction = 0;
    };

    const Cost& costOf(const CostedSlice& costed) const { return costs[costed.cost]; }

    Column<CostId, Cost> costs;
    /// The costed slices, in the order of the profile's slices, and so in order of time on each thread. Kernels that
    /// count by themselves follow the ops, and then come ops without a formula and the slices of a TensorFlow 1 graph.
    Column<CostedId, CostedSlice> slices;
    Groups<CostedId, KernelShare> kernels;
    /// Says whether any slice has flops. If so, they add up without overflow.
    bool hasFlops = false;
};

const CostIndex& costsOf(const ProfileIndex& index);

} // namespace opscope
