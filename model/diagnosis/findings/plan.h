#pragma once

#include "diagnosis/finding.h"
#include "diagnosis/findings/plan_so_far.h"

namespace opscope {

/// Runs all rules, and puts their findings in the order in which to act on them. For a baseline, `later` is the
/// plan of the run that is compared with it, and otherwise it is null. Throws `Cancelled`.
Plan makePlan(PlanSoFar& inspection, const Plan* later);

} // namespace opscope
