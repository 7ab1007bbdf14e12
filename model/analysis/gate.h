#pragma once

#include "analysis/answer.h"
#include "query/command.h"

namespace opscope {

/// Says what grew by more than `percent` since the baseline; empty if nothing did. The verdict is on all that is
/// counted, whatever rows are shown. Throws `FileError` if the two sides cannot be judged, and `Cancelled`.
std::string findRegression(Question question, Command::Gate gate, double percent, const Progress& progress);

} // namespace opscope
