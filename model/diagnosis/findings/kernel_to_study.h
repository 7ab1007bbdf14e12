#pragma once

#include "diagnosis/findings/plan_so_far.h"

namespace opscope {

/// Returns the kernel that owns much of the step, is far below its roof, and that no finding would change. It is none
/// if there is no such kernel, or if the roofs are unknown.
std::optional<KernelToStudy> findKernelToStudy(const PlanSoFar& inspection);

} // namespace opscope
