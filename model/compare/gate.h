#pragma once

#include "base/progress.h"
#include "query/question.h"

namespace opscope {

/// Names the figure that `--fail_above` sets its limit against.
enum class Gate : std::uint8_t { Time, WallTime, PeakBytes };

/// Returns a description of what grew by more than `percent` since the baseline, or an empty one if nothing did. The
/// verdict is on all that is counted, whatever rows are shown. Throws `FileError` if the two sides cannot be judged,
/// and `Cancelled`.
std::string findRegression(Question question, Gate gate, double percent, const Progress& progress);

} // namespace opscope
