#pragma once

#include "query/question.h"
#include "query/rows/report.h"

namespace opscope {

/// Returns the report that the question asks for, with any comparison and any prediction for its what-ifs. Throws
/// `UsageError` and `Cancelled`.
Report answer(const Question& question, const Progress& progress);

} // namespace opscope
