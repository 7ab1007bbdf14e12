#pragma once

#include "analysis/summary.h"

namespace opscope {

/// Applies every rule, and ranks what they find by the time at stake. `windows` are the stretches of wall time that
/// `period` covers.
std::vector<Finding> findProblems(const Summary& summary, const Period& period, const Windows& windows);

} // namespace opscope
