// These functions set where tfprof's four views depart from the usual rules for rows. opscope follows them so that it
// gives the same rows as tfprof.
#pragma once

#include "query/rows/row_rules.h"

namespace opscope {

void followTfprofInCode(RowRules& rules, const Options& options);
void followTfprofInOp(RowRules& rules, const Options& options);
void followTfprofInScope(RowRules& rules, const Options& options);
void followTfprofInGraph(RowRules& rules, const Options& options);

} // namespace opscope
