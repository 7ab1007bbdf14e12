#pragma once

#include "diagnosis/summary.h"

namespace opscope {

/// Applies every rule, and ranks what they find by the time at stake. `trusted` is the wall time of `period` that
/// advice may be drawn from.
std::vector<Finding> findProblems(const Summary& summary, const Period& period, const Coverage& trusted,
                                  const Progress& progress);

} // namespace opscope
