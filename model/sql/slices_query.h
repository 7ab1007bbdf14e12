#pragma once

#include "selection/selection.h"

namespace opscope {

/// Says whether `queryOfSlices` has anything to ask for.
bool canBeQueried(const Selection& selection);

/// Returns a query whose rows are exactly the slices that the selection stands for. It names them by their name, op,
/// scope and so on where that tells them from all others, and else by ids. Throws `Cancelled`.
std::string queryOfSlices(const IndexPtr& index, const Selection& selection, const Progress& progress);

} // namespace opscope
