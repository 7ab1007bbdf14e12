#pragma once

#include "base/progress.h"
#include "query/question.h"

namespace opscope {

/// The figure that `--fail_above` sets its limit against.
enum class Gate : std::uint8_t { Time, WallTime, PeakBytes };

/// Says what grew by more than `percent` since the baseline; empty if nothing did. The verdict is on all that is
/// counted, whatever rows are shown. Throws `FileError` if the two sides cannot be judged, and `Cancelled`.
std::string findRegression(Question question, Gate gate, double percent, const Progress& progress);

} // namespace opscope
