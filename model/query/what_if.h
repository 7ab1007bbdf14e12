#pragma once

#include "base/progress.h"
#include "query/question.h"
#include "schedule/prediction.h"

namespace opscope {

/// Replays the question's steps, or its time range, under all of its what-ifs at once. Where several apply to one piece
/// of work, their factors multiply. Throws `UsageError` and `Cancelled`.
Prediction predict(const Question& question, const Progress& progress);

} // namespace opscope
