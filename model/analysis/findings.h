#pragma once

#include "analysis/summary.h"

namespace opscope {

/// Ranked by the time at stake. `windows` are the stretches of wall time that `period` covers.
std::vector<Finding> findProblems(const Summary& summary, const Period& period, const Windows& windows,
                                  WorkKinds& kinds);

} // namespace opscope
