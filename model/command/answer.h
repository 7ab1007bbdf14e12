#pragma once

#include "query/question.h"
#include "query/rows/report.h"

namespace opscope {

/// Throws `UsageError` and `Cancelled`.
Report answer(const Question& question, const Progress& progress);

} // namespace opscope
